"""Airflow's components as child processes, and how to leave none of them behind."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from pricelake.core.errors import PricelakeError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_TIMEOUT_SECONDS = 8


class Components:
    """Each leads a session of its own, by which its descendants are found even if it dies."""

    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self._folder = folder
        self._environment = environment
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._record = folder / "processes.json"

    def start(self, name: str, *arguments: str) -> None:
        self._log(name).parent.mkdir(exist_ok=True)
        with self._log(name).open("wb") as log:
            self._running[name] = subprocess.Popen(
                [sys.executable, "-P", "-m", "airflow", name, *arguments],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        started = [psutil.Process(component.pid) for component in self._running.values()]
        self._record.write_text(json.dumps([(p.pid, p.create_time()) for p in started]))

    def run(self, name: str, *arguments: str) -> None:
        """Run a command to its end."""
        self.start(name, *arguments)
        if self._running[name].wait():
            self.check()
        del self._running[name]

    def check(self) -> None:
        for name, component in self._running.items():
            if component.poll() is not None:
                ending = self._log(name).read_text(errors="replace").splitlines()[-5:]
                raise PricelakeError(
                    f"Airflow's {name} stopped with status {component.returncode}. "
                    f"Its log, {self._log(name)}, ends:\n" + "\n".join(ending)
                )

    def stop(self) -> None:
        """The API server goes last, because interrupted tasks report to it."""
        pids = {name: component.pid for name, component in self._running.items()}
        with _on_stop_signals(signal.SIG_IGN):
            _terminate([pid for name, pid in pids.items() if name != "api-server"])
            _terminate(list(pids.values()))
            for component in self._running.values():
                component.wait()
        self._record.unlink(missing_ok=True)

    def stop_orphans(self) -> None:
        """Stop the components of an earlier launcher that was killed before it could."""
        with suppress(FileNotFoundError, json.JSONDecodeError):
            recorded = json.loads(self._record.read_text())
            _terminate([p.pid for p in psutil.process_iter() if _identity(p) in recorded])

    def _log(self, name: str) -> Path:
        return self._folder / "logs" / f"{name}.log"


@contextmanager
def _on_stop_signals(handler: "signal._HANDLER") -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


@contextmanager
def interruptible() -> Iterator[None]:
    """SIGTERM and a closed terminal act as Ctrl-C does, so that clean-up runs."""
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    with _on_stop_signals(signal.default_int_handler):
        if under_nohup:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
        yield


def _identity(process: psutil.Process) -> list[float] | None:
    """A process id alone may have been given to another program since."""
    with suppress(psutil.Error):
        return [process.pid, process.create_time()]
    return None


def _process_tree(sessions: Collection[int]) -> set[psutil.Process]:
    members = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getsid(process.pid) in sessions:
                members |= {process, *process.children(recursive=True)}
    return members


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _terminate(sessions: Collection[int]) -> None:
    tree: set[psutil.Process] = set()
    for number in (signal.SIGTERM, signal.SIGKILL):
        tree |= _process_tree(sessions)
        for process in tree:
            with suppress(psutil.Error):
                process.send_signal(number)
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while any(map(_is_alive, tree)) and time.monotonic() < deadline:
            time.sleep(0.1)
