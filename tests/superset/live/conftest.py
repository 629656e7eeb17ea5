"""Real Superset on loopback, from the environment that `make test-superset` installs."""

import os
import secrets
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from parsel import Selector

from pricelake.lake.home import Home
from tests.batches import copy
from tests.browser import chromium, tab
from tests.postgres.conftest import server, url  # noqa: F401
from tests.waiting import until

ROOT = Path(__file__).parents[3]
SUPERSET = ROOT / os.environ["SUPERSET_VENV"] / "bin/superset"
PASSWORD = secrets.token_hex()
# Most teams have a cache, which must not keep an old build.
CACHE = "DATA_CACHE_CONFIG = {'CACHE_TYPE': 'SimpleCache', 'CACHE_DEFAULT_TIMEOUT': 86400}"


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """$DEMO_HOME names a finished demo to copy, which saves two minutes."""
    path = tmp_path_factory.mktemp("homes") / "pricelake-demo"
    if finished := os.environ.get("DEMO_HOME"):
        return copy(Home(finished), path)
    subprocess.run([sys.executable, "-m", "pricelake", "--home", path, "demo"], check=True)
    return Home(path)


@pytest.fixture(scope="session")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("superset")
    config = folder / "superset_config.py"
    config.write_text((ROOT / "examples/superset" / config.name).read_text() + CACHE)
    env = {
        "HOME": str(folder),
        "TZ": "Asia/Tokyo",
        "SUPERSET_CONFIG_PATH": str(config),
        "SUPERSET_SECRET_KEY": secrets.token_hex(),
    }
    admin = "--username admin --firstname Admin --lastname User --email admin@example.com"
    for step in ("db upgrade", f"fab create-admin {admin} --password {PASSWORD}", "init"):
        subprocess.run([SUPERSET, *step.split()], env=env, cwd=folder, check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [SUPERSET, "run", "-h", "127.0.0.1", "-p", str(port), "--with-threads"]

    def answers():
        assert process.poll() is None
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen(command, env=env, cwd=folder) as process:
        try:
            until(answers)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture
def page(origin):
    """Logged in, and so tall that Superset draws every chart."""
    window = {"width": 1500, "height": 1850}
    with chromium() as browser, tab(browser, origin, viewport=window) as page:
        # Not in the login page, whose own requests may write over the new session's cookie.
        form = Selector(page.request.get("/login/").text())
        login = {"username": "admin", "password": PASSWORD}
        login["csrf_token"] = form.css("#csrf_token::attr(value)").get()
        assert "/welcome/" in page.request.post("/login/", form=login).url
        yield page
