"""Finds the readers: the user's own first, so that one can replace ours."""

import sys
from functools import cache, lru_cache
from glob import glob
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from pricelake.config.home_location import READER_FILES, locate
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home
from pricelake.spiders.readers.alibaba import Alibaba
from pricelake.spiders.readers.amazon import Amazon
from pricelake.spiders.readers.daraz import Daraz
from pricelake.spiders.readers.ebay import Ebay
from pricelake.spiders.readers.magento import Magento
from pricelake.spiders.readers.merchant_feed import MerchantFeed
from pricelake.spiders.readers.olx import Olx
from pricelake.spiders.readers.reader import Reader
from pricelake.spiders.readers.shopify import Shopify
from pricelake.spiders.readers.woocommerce import WooCommerce

ENTRY_POINTS = "pricelake.readers"

BUILT_IN = (
    *(Amazon(), Alibaba(), Daraz(), Ebay(), Olx()),
    *(MerchantFeed(), Shopify(), WooCommerce(), Magento()),
)


def all_readers(home: Home | None = None) -> list[Reader]:
    """Those in HOME/readers/*.py, then installed ones, then ours. No home means the default one."""
    folder = home.path if home else locate(None, needed=(READER_FILES,))
    # It is asked for each reply, and `Path.glob` takes several times as long.
    files = [folder / name for name in sorted(glob(READER_FILES, root_dir=folder))]  # noqa: PTH207
    own = [reader for path in files for reader in _in_file(path, path.lstat().st_mtime_ns)]
    return [*own, *_installed(), *BUILT_IN]


@lru_cache(maxsize=256)
def _in_file(path: Path, _changed: int) -> list[Reader]:
    name = f"pricelake_reader_{path.stem}"
    try:
        spec = spec_from_file_location(name, path)
        assert spec
        assert spec.loader
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        found = [
            kind()
            for kind in vars(module).values()
            if isinstance(kind, type) and issubclass(kind, Reader)
            if kind.__module__ == name and hasattr(kind, "name")
        ]
    except Exception as error:
        raise _unloadable(str(path), error, "remove") from error
    if not found:
        raise PricelakeError(
            f"{path} has no subclass of Reader with a `name`. Add one, or begin the file's name "
            "with '_'."
        )
    return found


@cache
def _installed() -> list[Reader]:
    found = []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            found.append(entry.load()())
        except Exception as error:
            raise _unloadable(f"The reader {entry.value}", error, "uninstall") from error
    return found


def _unloadable(reader: str, error: Exception, last_resort: str) -> PricelakeError:
    advice = f"Fix or {last_resort} it."
    # In a clone, the folder spiders/ can be imported, and it is the name `Offer` that is missing.
    if isinstance(error, ImportError) and error.name in ("spiders", "spiders.readers"):
        advice = "A reader imports `from pricelake import Offer, Reader`. Change that line."
    return PricelakeError(f"{reader} cannot be loaded: {error!r}. {advice}")
