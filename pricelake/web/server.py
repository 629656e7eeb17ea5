"""`pricelake serve`: the pages and the API, without Airflow."""

import gc
import ipaddress
import os
import socket
import sys
from contextlib import suppress

import uvicorn
from starlette.middleware.gzip import GZipMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home
from pricelake.launcher.processes import interruptible
from pricelake.web.access import TokenLogin
from pricelake.web.app import create_app


def serve(home: Home, host: str, port: int) -> None:
    with suppress(KeyboardInterrupt), interruptible(), _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        name = f"[{address}]" if ":" in address else address
        app = create_app(home)
        app.add_middleware(login := TokenLogin(port))
        app.add_middleware(GZipMiddleware, compresslevel=3)
        if ipaddress.ip_address(address).is_loopback:
            # Or a web page elsewhere could point a name of its own here, and read the replies.
            app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", name, host])
        else:
            print("Reading needs no login: all who can reach this port can read.", file=sys.stderr)
        app.state.published.follow_lake()
        url = f"http://{name}:{port}/"
        print(f"Serving {home.path} at {url}")
        print(f"To make changes and see costs, open {url}?token={login.token}")
        print("Ctrl-C stops it.", flush=True)
        gc.freeze()  # Or each collection would go through all that has been imported.
        config = uvicorn.Config(app, log_level="warning", timeout_keep_alive=75)
        try:
            uvicorn.Server(config).run([listener])
        finally:
            app.state.background.stop()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise PricelakeError(
            f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another --port or --host."
        ) from None
