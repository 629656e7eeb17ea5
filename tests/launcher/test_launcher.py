import socket
import stat

import psutil
import pytest

from pricelake.cli.up import up
from pricelake.core.errors import PricelakeError
from pricelake.launcher.environment import environment, password, password_file
from pricelake.launcher.local_airflow import locked
from pricelake.launcher.processes import Components

REFUSES_ALL = """
import http.server, os, sys, time
if sys.argv[1] == "api-server":
    where = ("127.0.0.1", int(os.environ["AIRFLOW__API__PORT"]))
    http.server.HTTPServer(where, http.server.BaseHTTPRequestHandler).serve_forever()
elif sys.argv[1] != "db":
    time.sleep(600)
"""
LEAVES_A_CHILD = """
import subprocess, sys
print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid)
sys.exit("out of luck")
"""


def test_a_taken_port_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(PricelakeError, match=f"port {port}: .* Choose another with --port"):
            up(home, port)


def test_a_request_that_fails_is_a_plain_error(home, monkeypatch):
    (home.path / "airflow.py").write_text(REFUSES_ALL)
    monkeypatch.setenv("PYTHONPATH", str(home.path))
    with pytest.raises(PricelakeError, match=r"failed at POST /auth/token: .*501.* See the logs"):
        up(home, 0)


def test_a_home_is_up_only_once(home):
    with locked(home), pytest.raises(PricelakeError, match="already up"):
        up(home, 0)


def test_another_airflows_settings_do_not_leak_in(home, monkeypatch):
    monkeypatch.setenv("AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS", "true")
    monkeypatch.setenv("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", "sqlite:////elsewhere.db")
    monkeypatch.setenv("AIRFLOW__CORE__PARALLELISM", "9")
    settings = environment(home, 0)
    assert "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS" not in settings
    assert str(home.airflow) in settings["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"]
    assert settings["AIRFLOW__CORE__PARALLELISM"] == "9"


def test_the_password_is_private_and_lasts(home):
    with locked(home):
        assert password(home) == password(home)
    assert stat.S_IMODE(password_file(home).stat().st_mode) == 0o600


def test_a_component_that_dies_is_reported_and_its_children_are_ended(tmp_path):
    (tmp_path / "airflow.py").write_text(LEAVES_A_CHILD)
    components = Components(tmp_path, {"PYTHONPATH": str(tmp_path)})
    with pytest.raises(PricelakeError, match=r"(?s)scheduler stopped with status 1.*out of luck"):
        components.run("scheduler")
    [pid] = filter(str.isdigit, (tmp_path / "logs/scheduler.log").read_text().split())
    components.stop()
    assert not psutil.pid_exists(int(pid)) or psutil.Process(int(pid)).status() == "zombie"
