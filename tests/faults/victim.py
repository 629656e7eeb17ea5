"""Runs a command in a process of its own, which can be signalled just as it writes.

The processes are forks of one that has done the imports, which take seconds.
"""

import multiprocessing
import os
import re
import signal
import sys
import tempfile
from contextlib import nullcontext
from itertools import count
from pathlib import Path

from pricelake.cli import main
from pricelake.lake import lease
from pricelake.lake.home import Home
from pricelake.lake.storage import Lake
from tests.faults.small_disk import small_disk

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__,
        "pricelake.expectations.rows",
        "pricelake.transforms.build",
        "pricelake.transforms.matching.scoring",
    ]
)


class Victim:
    """`at` is a pattern, and the signal comes before the write or delete of a path that has it.

    `at` may also be the number of a write. `words` are a command's, or a function of the home.
    `full` is a folder, and the bytes that are left there.
    """

    def __init__(self, home, *words, at=None, sign=signal.SIGKILL, lifetime=None, full=None):
        self._said, tell = _FORKS.Pipe(duplex=False)
        temporary = home.path.parent / "tmp"
        temporary.mkdir(exist_ok=True)
        environ = os.environ | {"TMPDIR": str(temporary)}
        arguments = (home.path, words, environ, tell, at, sign, lifetime, full)
        self._process = _FORKS.Process(target=_run, args=arguments, daemon=True)
        self._process.start()
        tell.close()
        self.pid = self._process.pid

    def end(self):
        """Its exit code, and what it wrote to stderr."""
        with open(self._said.fileno(), closefd=False) as said:
            text = said.read()
        self._process.join()
        assert "Traceback" not in text, text
        return self._process.exitcode, text


def _run(path, words, environ, tell, at, sign, lifetime, full):
    os.environ.clear()
    os.environ.update(environ)
    tempfile.tempdir = None
    os.dup2(tell.fileno(), 2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    lease.LIFETIME = lifetime or lease.LIFETIME
    if at is not None:
        _lie_in_wait(at, sign)
    home = Home(path)
    sys.argv = ["pricelake", "--home", str(home.path), *map(str, words)]
    with small_disk(*full) if full else nullcontext():
        words[0](home, *words[1:]) if callable(words[0]) else main()


def _lie_in_wait(at, sign):
    writes, signs = count(), [sign]

    def before(path):
        if signs and (next(writes) == at if isinstance(at, int) else re.search(at, path)):
            print(f"Signalled before {path}", file=sys.stderr, flush=True)
            signal.raise_signal(signs.pop())

    def watch(name):
        plain = getattr(Lake, name)

        def watched(lake, key, *rest):
            if name != "put" or "://" in lake.location:
                before(f"{name} {key}")
            return plain(lake, key, *rest)

        setattr(Lake, name, watched)

    for name in ("put", "delete", "delete_folder"):
        watch(name)
    # In a folder, each write ends in a rename.
    sys.addaudithook(lambda event, args: event == "os.rename" and before(str(Path(args[1]))))
