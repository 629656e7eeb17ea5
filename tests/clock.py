"""Sets pricelake's clock, in this process and in the crawlers that fork_server.py starts.

Only pricelake's own modules are told, so libraries' timeouts and DuckDB's `now()` keep real time.
"""

import os
import pkgutil
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import datetime
from importlib import import_module
from types import SimpleNamespace
from unittest.mock import patch

SHIFT = "TEST_CLOCK_SHIFT"
"""The environment variable that holds the seconds to add."""


def _time():
    return time.time() + float(os.environ[SHIFT])


class _StandIn(type):
    def __instancecheck__(cls, value):
        return isinstance(value, datetime)


class _Datetime(datetime, metaclass=_StandIn):
    def __new__(cls, *parts, **named):
        return datetime(*parts, **named)  # noqa: DTZ001

    @classmethod
    def now(cls, tz=None):
        return datetime.fromtimestamp(_time(), tz)


def install(replace=setattr):
    """In the modules that have been imported."""
    shifted_time = SimpleNamespace(**vars(time) | {"time": _time})
    for module in [one for name, one in sys.modules.items() if name.startswith("pricelake.")]:
        if vars(module).get("datetime") is datetime:
            replace(module, "datetime", _Datetime)
        if vars(module).get("time") is time:
            replace(module, "time", shifted_time)


@contextmanager
def set_to(moment):
    """The clock runs on from `moment`."""
    for name in ("pricelake.lake", "pricelake.expectations", "pricelake.transforms"):
        for found in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            import_module(found.name)
    import_module("pricelake.spiders.crawl")
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, {SHIFT: str(moment.timestamp() - time.time())}))
        install(lambda *replaced: stack.enter_context(patch.object(*replaced)))
        yield
