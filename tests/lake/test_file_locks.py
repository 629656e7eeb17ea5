"""A lock is free as soon as its holder is killed."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from pricelake.core.errors import PricelakeError
from pricelake.lake.scratch import scratch_folder
from pricelake.launcher.local_airflow import locked

HOLDER = """
import sys
from pricelake.lake.home import Home
from pricelake.lake.scratch import scratch_folder
from pricelake.launcher.local_airflow import locked

with locked(Home(sys.argv[1])), scratch_folder() as folder:
    print(folder, flush=True)
    sys.stdin.read()
"""


@contextmanager
def held_until_killed(home, scratch):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", HOLDER, home.path]
    with subprocess.Popen(command, env={"TMPDIR": scratch}, **pipes) as holder:
        yield holder.pid, Path(holder.stdout.readline().strip())
        holder.kill()


def test_a_home_and_a_scratch_folder_are_held_until_their_holder_dies(home, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with held_until_killed(home, tmp_path) as (pid, folder):
        with pytest.raises(PricelakeError, match=f"under process {pid}"), locked(home):
            pass
        with scratch_folder():
            assert folder.exists()
    assert folder.exists()
    with locked(home), scratch_folder():
        assert not folder.exists()
