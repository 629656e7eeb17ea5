"""Finds the system's Chromium, and says how to start it."""

import os
import shutil
from importlib.util import find_spec
from typing import Any

from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError

NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = (
    # The browser has no network of its own: all that a page asks for is fetched by Scrapy.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--no-first-run"),
)


def check(site: Site) -> None:
    """So that what is lacking shows as an error, and not as a crash of the crawler."""
    if site.render:
        launch_options()


def launch_options() -> dict[str, Any]:
    if not find_spec("scrapy_playwright"):
        raise PricelakeError(
            "`render: true` needs the `render` extra. In pricelake's folder, run: "
            "pip install '.[render]'"
        )
    if not (path := next(filter(None, map(shutil.which, NAMES)), None)):
        raise PricelakeError(
            f"`render: true` needs a browser, and PATH has none of {', '.join(NAMES)}. "
            "Install one, such as with: apt install chromium"
        )
    # Chromium's sandbox does not start under root.
    return {"executable_path": path, "args": list(_FLAGS), "chromium_sandbox": os.geteuid() != 0}
