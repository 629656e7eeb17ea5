import logging
import os
import subprocess
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from pricelake.cli import main
from pricelake.lake.home import Home
from tests.fork_server import forking_popen

# Or a developer's tests would write to their team's lake, and alert their team.
for variable in [name for name in os.environ if name.startswith("PRICELAKE_")]:
    del os.environ[variable]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _forked_crawlers():
    with forking_popen() as popen, pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "Popen", popen)
        yield


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home").make()


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(home, monkeypatch, capsys):
    """Run a command on the test's home. It runs in this process, which saves seconds of imports."""
    logger = logging.getLogger("pricelake")
    for setting in ("handlers", "propagate"):
        monkeypatch.setattr(logger, setting, getattr(logger, setting))

    def run(*words, code=0):
        monkeypatch.setattr(sys, "argv", ["pricelake", "--home", str(home.path), *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        ran = Ran(stop.value.code, *capsys.readouterr())
        assert ran.code == code, ran.err
        return ran

    return run
