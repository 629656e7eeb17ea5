"""The services of docker-compose.yml as processes on loopback, for machines with no Docker engine.

Commands, variables and health checks come from `docker-compose config`. Only addresses, ports and
paths are swapped, and the `Cluster._start_*` methods stand in for what the images would do.
"""

import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.waiting import until

ROOT = Path(__file__).parents[2]
PORTS = (5432, 6379, 8000, 8080, 8333, 8793, 8888, 9333, 9340)
PROGRAMS = ("docker-compose", "initdb", "postgres", "pg_isready", "redis-server", "weed", "wget")
PATH = os.pathsep.join(
    [
        str(Path(sys.executable).parent),
        str(ROOT / ".tools/cluster/bin"),
        os.environ["PATH"],
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
)


def resolve(folder):
    """What `docker-compose config` makes of the file, with the folder's .env."""
    command = ["docker-compose", "-f", ROOT / "docker-compose.yml", "--project-directory", folder]
    command += ["--profile", "cli", "config", "--format", "json"]
    return subprocess.run(command, env={"PATH": PATH}, capture_output=True, text=True)


def make_secrets(folder):
    subprocess.run(["make", "-s", "-f", ROOT / "Makefile", ".env"], cwd=folder, check=True)


def own_address():
    """Airflow's name for a machine. Each process has a loopback address, as a container has one."""
    return os.environ["HOSTNAME"]


def _free_ports():
    """Below the range that the system hands out. SeaweedFS also takes each port plus 10,000."""
    for port in random.sample(range(11_000, 20_000), 1000):
        with suppress(OSError):
            for wanted in (port, port + 10_000):
                socket.create_server(("127.0.0.1", wanted)).close()
            yield port


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        make_secrets(folder)
        resolved = resolve(folder)
        assert resolved.returncode == 0, resolved.stderr
        self.services = json.loads(resolved.stdout)["services"]
        self.ports = dict(zip(PORTS, _free_ports(), strict=False))
        workers = self.services["worker"]["deploy"]["replicas"]
        self.workers = [f"worker.{number}" for number in range(1, workers + 1)]
        self.names = [*(name for name in self.services if name != "worker"), *self.workers]
        self.running = {}

    def url(self, port):
        return f"http://127.0.0.1:{self.ports[port]}"

    def address(self, name):
        return f"127.0.1.{self.names.index(name) + 1}"

    def home(self, name):
        return self.folder / name

    def environment(self, name):
        given = self._service(name)["environment"]
        swapped = {key: self._swap(name, value) for key, value in given.items()}
        if "AIRFLOW__CORE__HOSTNAME_CALLABLE" in given:
            swapped["AIRFLOW__CORE__HOSTNAME_CALLABLE"] = f"{__name__}.own_address"
        own = {"PATH": PATH, "HOME": str(self.home(name)), "HOSTNAME": self.address(name)}
        return swapped | own

    def up(self):
        """Start each service once those that it depends on are ready."""
        waiting, ready = [name for name in self.names if name != "cli"], set()

        def advance():
            for name in list(waiting):
                if ready >= set(self._service(name).get("depends_on", ())):
                    waiting.remove(name)
                    self.start(name)
            # One at a time, as a check of Airflow costs seconds of CPU.
            for name in [name for name in self.running if name not in ready]:
                if not self.is_ready(name):
                    return False
                ready.add(name)
            return not waiting

        until(advance, 900)

    def is_ready(self, name):
        code = self.running[name][0].poll()
        if not (check := self._service(name).get("healthcheck")):
            assert not code, self.log(name)
            return code == 0
        assert code is None, self.log(name)
        kind, *words = check["test"]
        words = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return self.run(name, *(self._swap(name, word) for word in words)).returncode == 0

    def run(self, name, *command):
        """As `docker compose exec` does."""
        self.home(name).mkdir(exist_ok=True)
        place = {"cwd": self.home(name), "env": self.environment(name)}
        return subprocess.run(command, **place, capture_output=True, text=True)

    def start(self, name):
        self.home(name).mkdir(exist_ok=True)
        self.running[name] = []
        command = [self._swap(name, word) for word in self._service(name)["command"]]
        getattr(self, f"_start_{name.partition('.')[0]}", self._spawn)(name, command)

    def _start_s3(self, name, command):
        sockets = [f"-{part}.localSocket={self.home(name)}/{part}.sock" for part in ("filer", "s3")]
        self._spawn(name, ["weed", *command, *sockets])

    def _start_postgres(self, name, command):
        """The image makes the database, and runs it as a user of its own."""
        settings, home = self.environment(name), self.home(name)
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            self.folder.chmod(0o711)
            shutil.chown(home, user)
        (home / "password").write_text(settings["POSTGRES_PASSWORD"])
        owner = settings["POSTGRES_USER"]
        place = {"env": settings, "cwd": home, "user": user, "stdout": subprocess.DEVNULL}
        initdb = ["initdb", "-U", owner, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8"]
        subprocess.run([*initdb, "--no-sync"], **place, check=True)
        create = f"CREATE DATABASE {owner}".encode()
        subprocess.run(["postgres", "--single", "postgres"], input=create, **place, check=True)
        self._spawn(name, [*command, "-c", "unix_socket_directories="], user=user)

    def _start_worker(self, name, command):
        """A worker's log server can only listen on every interface, so it is started apart."""
        self._spawn(name, [*command[:-1], f"{command[-1]} --skip-serve-logs"])
        (self.home(name) / "airflow/logs").mkdir(parents=True, exist_ok=True)
        where = ["--host", self.address(name), "--port", str(self.ports[8793])]
        app = "airflow.utils.serve_logs.log_server:get_app"
        self._spawn(name, ["uvicorn", "--factory", app, *where])

    def _spawn(self, name, command, **options):
        with (self.folder / f"{name}.log").open("ab") as log:
            process = subprocess.Popen(
                command,
                cwd=self.home(name),
                env=self.environment(name),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        self.running[name].append(process)

    def family(self, name):
        roots = [psutil.Process(p.pid) for p in self.running[name] if p.poll() is None]
        return [member for root in roots for member in (root, *root.children(recursive=True))]

    def kill(self, name):
        """Kill -9 a service's whole tree. It is frozen first, so that none sees another die."""
        for act in (psutil.Process.suspend, psutil.Process.suspend, psutil.Process.kill):
            for member in self.family(name):
                with suppress(psutil.NoSuchProcess):
                    act(member)
        for process in self.running.pop(name):
            process.wait()

    def down(self):
        for name in reversed(list(self.running)):
            if name == "postgres":  # Or its shared memory would stay.
                self.running[name][0].terminate()
                with suppress(subprocess.TimeoutExpired):
                    self.running[name][0].wait(20)
            self.kill(name)

    def log(self, name):
        return f"{name}:\n" + (self.folder / f"{name}.log").read_text(errors="replace")[-4000:]

    def _service(self, name):
        return self.services[name.partition(".")[0]]

    def _swap(self, name, text):
        places = {
            "$$": "$",
            "0.0.0.0": "127.0.0.1",
            "/opt/pricelake": str(ROOT),
            "/var/lib/pricelake": str(self.home(name)),
            "/var/lib/postgresql": str(self.home(name)),
            "-dir=/data": f"-dir={self.home(name)}",
            **{str(port): str(free) for port, free in self.ports.items()},
        }
        text = re.sub(rf"\b({'|'.join(self.services)})(?=:\d)", "127.0.0.1", text)
        known = [rf"\b{old}\b" if old.isdigit() else re.escape(old) for old in places]
        return re.sub("|".join(known), lambda found: places[found[0]], text)
