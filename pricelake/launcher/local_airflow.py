"""A home's own Airflow: started, asked over its REST API, and stopped."""

import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from typing import Any

import httpx
from filelock import FileLock, Timeout

from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home
from pricelake.launcher import names
from pricelake.launcher.environment import CRAWL_SLOTS, HOST, USER, environment, password
from pricelake.launcher.processes import Components, interruptible

_START_SECONDS = 300


class Airflow:
    """A running Airflow."""

    def __init__(self, home: Home, components: Components, client: httpx.Client) -> None:
        self.home = home
        self.url = str(client.base_url)
        self._components = components
        self._client = client

    def get(self, path: str, **query: str | int | list[str]) -> Any:
        return self._client.get(f"/api/v2/{path}", params=query).raise_for_status().json()

    def post(self, path: str, **body: object) -> Any:
        return self._client.post(f"/api/v2/{path}", json=body).raise_for_status().json()

    def unpause(self, dag_id: str) -> None:
        self._client.patch(f"/api/v2/dags/{dag_id}", json={"is_paused": False}).raise_for_status()

    def wait(self, what: str, is_done: Callable[[], bool], seconds: float) -> None:
        """Return once `is_done` says so. Raise if a component dies or the time runs out."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._components.check()
            with suppress(httpx.TransportError):  # The server is still starting, or busy.
                if is_done():
                    return
            time.sleep(0.5)
        raise PricelakeError(
            f"Waited {seconds:.0f} seconds for {what}. See the logs in {self.home.airflow}/logs."
        )

    def is_idle(self) -> bool:
        """Whether no run is under way or about to be."""
        # In this order, because a queued event turns into a run.
        queue = self._client.get(f"/api/v2/dags/{names.BUILD_DAG}/assets/queuedEvents")
        if queue.is_success and queue.json()["total_entries"]:
            return False
        return not self.get("dags/~/dagRuns", state=["queued", "running"])["dag_runs"]

    def _log_in(self) -> bool:
        login = {"username": USER, "password": password(self.home)}
        token = self._client.post("/auth/token", json=login).raise_for_status().json()
        self._client.headers["Authorization"] = f"Bearer {token['access_token']}"
        return True

    def _make_pool(self) -> bool:
        """Only if it is missing, so that a size set in the UI stays."""
        pool = names.CRAWL_POOL
        if self._client.get(f"/api/v2/pools/{pool}").status_code == 404:
            self.post("pools", name=pool, slots=CRAWL_SLOTS, description="Crawls at once")
        return True

    def _serves_tasks(self) -> bool:
        """That API takes seconds to set itself up, on its first request."""
        return self._client.get("/execution/health").is_success

    def _is_scheduling(self) -> bool:
        known = self._client.get(f"/api/v2/dags/{names.BUILD_DAG}").is_success
        return known and self.get("monitor/health")["scheduler"]["status"] == "healthy"


@contextmanager
def locked(home: Home) -> Iterator[None]:
    """Be the one process that runs this home's Airflow."""
    home.make().airflow.mkdir(mode=0o700, exist_ok=True)
    path = home.airflow / "launcher.lock"
    try:
        lock = FileLock(path).acquire(blocking=False)
    except Timeout:
        raise PricelakeError(
            f"Airflow is already up for {home.path}, under process {path.read_text()}. "
            "Use that one, or stop it first."
        ) from None
    with lock, interruptible():
        path.write_text(str(os.getpid()))
        Components(home.airflow, {}).stop_orphans()
        yield


@contextmanager
def running(home: Home, port: int) -> Iterator[Airflow]:
    """Run the Airflow of a locked home. Port 0 takes any free one."""
    port = _free_port(port)
    password(home)  # Or else the API server would make one, and log it.
    components = Components(home.airflow, environment(home, port))
    with ExitStack() as stack:
        stack.callback(components.stop)
        _migrate(home, components)
        # Not `airflow standalone`, whose log servers listen on every interface.
        components.start("api-server")
        components.start("dag-processor")
        client = httpx.Client(base_url=f"http://{HOST}:{port}", timeout=60, trust_env=False)
        airflow = Airflow(home, components, stack.enter_context(client))
        try:
            airflow.wait("Airflow's API server", airflow._log_in, _START_SECONDS)
            airflow.wait("the pool of crawls", airflow._make_pool, _START_SECONDS)
            # Only now, as a task that is due at once would fail to reach the API server.
            components.start("scheduler", "--skip-serve-logs")
            airflow.wait("Airflow's API for tasks", airflow._serves_tasks, _START_SECONDS)
            airflow.wait("Airflow's scheduler", airflow._is_scheduling, _START_SECONDS)
            yield airflow
        except httpx.HTTPError as error:
            components.check()
            cause = str(error).partition("\n")[0]
            raise PricelakeError(
                f"Airflow's API server failed at {error.request.method} {error.request.url.path}: "
                f"{cause}. See the logs in {home.airflow}/logs."
            ) from error


def _free_port(port: int) -> int:
    if not 0 <= port <= 65535:
        raise PricelakeError(f"{port} is not a port. Give --port a number up to 65535.")
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise PricelakeError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from None


def _migrate(home: Home, components: Components) -> None:
    """Make or upgrade Airflow's database. That takes seconds, so once a version is enough."""
    done = home.airflow / f"migrated-{version('apache-airflow-core')}"
    made = (done, home.airflow / "airflow.db", home.airflow / "airflow.cfg")
    if not all(path.exists() for path in made):
        done.unlink(missing_ok=True)
        components.run("db", "migrate")
        done.touch()
