"""Starts each crawler as a fork of a process that has done its imports, which take seconds.

The caller still starts a subprocess. That one only hands its command, folder, environment and
standard streams to the server, and waits. The fork ends when it does.
"""

import gc
import os
import pickle
import pkgutil
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
import warnings
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path

_CLIENT = """
import os, pickle, socket, sys
server = socket.socket(socket.AF_UNIX)
server.connect(sys.argv[1])
socket.send_fds(server, [b"."], [0, 1, 2])
server.sendall(pickle.dumps((sys.argv[2:], os.getcwd(), dict(os.environ))))
sys.exit(ord(server.recv(1) or b"\\1"))
"""


@contextmanager
def forking_popen():
    """A `subprocess.Popen` that sends `python -m scrapy` and the runner's child to the server."""
    plain = subprocess.Popen

    @cache
    def started():
        path = stack.enter_context(tempfile.TemporaryDirectory()) + "/socket"
        with socket.create_server(path, family=socket.AF_UNIX) as listener:
            command = [sys.executable, "-P", __file__, str(listener.fileno())]
            stack.enter_context(plain(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]))
        return path

    class Popen(plain):
        def __init__(self, args, *rest, **options):
            # A test that sets PYTHONPATH changes what is imported, so it needs a new interpreter.
            if _is_crawler(args) and "PYTHONPATH" not in (options.get("env") or os.environ):
                args = [sys.executable, "-SIc", _CLIENT, started(), *args[args.index("-m") + 1 :]]
            super().__init__(args, *rest, **options)

    with ExitStack() as stack:
        yield Popen


def _is_crawler(args):
    is_module = isinstance(args, list) and args[0] == sys.executable and "-m" in args
    return is_module and args[args.index("-m") + 1].startswith(("scrapy", "pricelake.spiders."))


def _preload():
    import_module("pandas")  # pyarrow imports it for the first table.
    for name in ("pricelake.spiders", "scrapy"):
        for found in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            if not found.name.startswith(("scrapy.commands", "scrapy.mail", "scrapy.utils")):
                with suppress(ImportError):  # Scrapy's optional parts.
                    import_module(found.name)
    gc.freeze()


def _serve(listener):
    signal.signal(signal.SIGCHLD, _reap)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            if os.fork() == 0:
                try:
                    client.send(bytes([_run(client)]))
                finally:
                    os._exit(0)


def _reap(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _run(client):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    sys.argv, folder, environment = pickle.load(client.makefile("rb"))
    threading.Thread(target=lambda: client.recv(1) or os._exit(1), daemon=True).start()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    if "TEST_CLOCK_SHIFT" in environment:
        runpy.run_path(str(Path(__file__).with_name("clock.py")))["install"]()
    warnings.filterwarnings("ignore", module="runpy")  # That the module is imported already.
    try:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        return stop.code or 0
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
    return 0


if __name__ == "__main__":
    _preload()
    _serve(socket.socket(fileno=int(sys.argv[1])))
