"""Imports Great Expectations, in under half of the time that a plain import takes."""

import gc
import sys
import threading
from importlib import import_module
from types import ModuleType
from typing import cast

_SELDOM_USED = ("scipy.stats", "altair")
"""It imports these at its start, for one expectation of distributions and for charts."""
_NEVER_USED = ("sqlalchemy", "boto3", "botocore", "psycopg2", "pyathena")
"""It imports these if they are installed, for sources of data other than our frames."""
_ONE_AT_A_TIME = threading.Lock()


class _Deferred(ModuleType):
    """Stands for a module, and imports it at first use."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        self.withdraw()
        return getattr(import_module(self.__name__), name)

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


def load() -> None:
    with _ONE_AT_A_TIME:
        if "great_expectations" in sys.modules:
            return
        deferred = [_Deferred(name) for name in _SELDOM_USED if name not in sys.modules]
        sys.modules.update({module.__name__: module for module in deferred})
        hidden = [name for name in _NEVER_USED if name not in sys.modules]
        sys.modules.update(dict.fromkeys(hidden, cast(ModuleType, None)))  # An import then fails.
        was_collecting = gc.isenabled()
        gc.disable()  # Its thousands of classes are no garbage, and would be searched many times.
        try:
            import_module("great_expectations")
        finally:
            for module in deferred:
                module.withdraw()
            for name in hidden:
                del sys.modules[name]
            gc.freeze()
            if was_collecting:
                gc.enable()
