import logging
import os
import subprocess
import sys
import tempfile
import uuid
from typing import NamedTuple

import pytest
from hypothesis import settings
from pyarrow import fs

from pricelake.cli import main
from pricelake.lake.home import Home
from tests.fork_server import forking_popen

# Or a developer's tests would write to their team's lake, and alert their team.
for variable in [name for name in os.environ if name.startswith("PRICELAKE_")]:
    del os.environ[variable]
# Nor may they read or write the developer's own default home.
_default_home = tempfile.TemporaryDirectory()
os.environ["PRICELAKE_HOME"] = _default_home.name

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


@pytest.fixture
def at_start_up(tmp_path, monkeypatch):
    """Have each new interpreter, such as a crawler's, run some code first."""

    def run(code):
        (tmp_path / "sitecustomize.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return run


@pytest.fixture(scope="session")
def s3_port():
    from moto.server import ThreadedMotoServer  # It takes a second, and few tests need it.

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server.get_host_and_port()[1]
    server.stop()


@pytest.fixture
def s3_url(s3_port, monkeypatch):
    """For a lake in a new bucket."""
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "hush-hush")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    bucket = f"prices-{uuid.uuid4().hex[:8]}"
    query = f"endpoint_override=127.0.0.1:{s3_port}&scheme=http&region=us-east-1"
    store, _ = fs.FileSystem.from_uri(f"s3://{bucket}?{query}&allow_bucket_creation=true")
    store.create_dir(bucket)
    return f"s3://{bucket}/lake?{query}"
