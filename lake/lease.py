"""A lease: one holder at a time, across every machine that shares the lake.

Object stores have no locks. So each contender writes a claim and then lists the claims: it holds
the lease if it finds no other live one, and otherwise withdraws and tries again.
"""

import logging
import os
import random
import socket
import threading
import time
import uuid
from types import TracebackType
from typing import Self

import psutil

from lake.errors import PricelakeError
from lake.storage import Lake

logger = logging.getLogger(__name__)

LIFETIME = 120.0
"""Seconds after which the claim of a machine that fell silent lapses."""


def _machine() -> str:
    # Containers may share a host name without sharing process ids.
    return f"{socket.gethostname()} {psutil.Process(min(psutil.pids())).create_time():.0f}"


class Lease:
    def __init__(self, lake: Lake, name: str, patience: float = 3600) -> None:
        self._lake, self._name, self._patience = lake, name, patience
        self._key = f"leases/{name}/{uuid.uuid4().hex}.json"
        self._expires = 0.0
        self._released = threading.Event()
        self._heartbeat = threading.Thread(target=self._renew, daemon=True)

    def __enter__(self) -> Self:
        deadline, told = time.monotonic() + self._patience, False
        while rival := self._rival() or self._contend():
            if time.monotonic() > deadline:
                raise PricelakeError(
                    f"Another {self._name} is still running ({rival}). Try again when it ends."
                )
            if not told:
                logger.info("Waiting for another %s (%s)", self._name, rival)
                told = True
            time.sleep(random.uniform(0.05, 0.5))
        self._heartbeat.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._released.set()
        self._heartbeat.join()
        self._lake.delete(self._key)

    def confirm(self) -> None:
        """Call before a write that only the holder may make."""
        if time.time() > self._expires:
            raise PricelakeError(f"The {self._name} lease lapsed before its end. Run it again.")

    def _contend(self) -> str | None:
        self._claim()
        if rival := self._rival():
            self._lake.delete(self._key)
        return rival

    def _claim(self) -> None:
        expires = time.time() + LIFETIME
        claim = {"machine": _machine(), "pid": os.getpid(), "expires": expires}
        self._lake.put_json(self._key, claim)
        self._expires = expires

    def _renew(self) -> None:
        while not self._released.wait(LIFETIME / 8) and time.time() < self._expires:
            try:
                self._claim()
            except OSError as error:
                logger.warning("Could not renew the %s lease: %s", self._name, error)

    def _rival(self) -> str | None:
        for key in self._lake.keys(f"leases/{self._name}"):
            if key == self._key:
                continue
            try:
                claim = self._lake.read_json(key)
            except FileNotFoundError:
                continue
            died = claim["machine"] == _machine() and not _running(claim["pid"])
            if not died and claim["expires"] > time.time():
                return f"process {claim['pid']} on {claim['machine'].split()[0]}"
            self._lake.delete(key)
        return None


def _running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
