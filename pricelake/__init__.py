"""pricelake: what shops charge, in one DuckDB warehouse.

Importing any module runs this file, so each public name is imported only when it is asked for.
"""

import os
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from pricelake.core.errors import PricelakeError

if TYPE_CHECKING:
    from pricelake.core.offer import Offer as Offer
    from pricelake.lake.home import Home
    from pricelake.search.products import Product as Product
    from pricelake.search.products import SiteOffer as SiteOffer
    from pricelake.search.warehouse import Warehouse as Warehouse
    from pricelake.spiders.readers import Reader as Reader
    from pricelake.spiders.readers import Reply as Reply

_MODULES = {
    "Offer": "core.offer",
    "Product": "search.products",
    "Reader": "spiders.readers",
    "Reply": "spiders.readers",
    "SiteOffer": "search.products",
    "Warehouse": "search.warehouse",
}
__all__ = ["PricelakeError", "connect", "extract", "extract_shop", *_MODULES]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'pricelake' has no attribute {name!r}")
    return getattr(import_module(f"pricelake.{_MODULES[name]}"), name)


def connect(home: "str | os.PathLike[str] | Home | None" = None) -> "Warehouse":
    """Open a home's warehouse for reading. It never blocks a build, and follows new ones."""
    from pricelake.lake.home import Home
    from pricelake.search.warehouse import Warehouse

    return Warehouse(home if isinstance(home, Home) else Home(home))


def extract(
    body: bytes, url: str, *, generic: bool = False, currency: str | None = None
) -> "list[Offer]":
    """The offers in a reply, as the crawler reads them, with no network.

    A product page gives its main offer first, then its variants. `currency` is used where the
    reply names none. `generic=True` turns the readers of named shops and platforms off.
    """
    return extract_shop([(body, url)], generic=generic, currency=currency)[0]


def extract_shop(
    replies: Iterable[tuple[bytes, str]], *, generic: bool = False, currency: str | None = None
) -> "list[list[Offer]]":
    """The offers in each of one shop's `(body, url)` replies, read together as a crawl reads them.

    The confident pages settle the doubtful ones. A price that is still doubtful is None.
    """
    from pricelake.spiders.extraction.shop import Shop, read_together
    from pricelake.spiders.readers import read

    listed, shop = list(replies), Shop()
    if any(isinstance(body, str) for body, _ in listed):
        raise PricelakeError("Give the reply's bytes, such as response.content, and not its text.")
    found = read_together(
        listed, lambda reply: read(*reply, generic=generic, currency=currency, shop=shop), shop
    )
    return [[reading.offer for reading in one.readings] for one in found]
