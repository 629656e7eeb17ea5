"""pricelake: what shops charge, in one DuckDB warehouse."""

import os
from typing import TYPE_CHECKING

from pricelake.core.errors import PricelakeError
from pricelake.core.offer import Offer
from pricelake.lake.home import Home
from pricelake.search.products import Product, SiteOffer
from pricelake.search.warehouse import Warehouse

if TYPE_CHECKING:
    from pricelake.spiders.readers import Reader, Reply

__all__ = [
    "Offer",
    "PricelakeError",
    "Product",
    "Reader",
    "Reply",
    "SiteOffer",
    "Warehouse",
    "connect",
    "extract",
]


def __getattr__(name: str) -> object:
    """Readers bring in all of extraction, which most commands do without."""
    if name not in ("Reader", "Reply"):
        raise AttributeError(f"module 'pricelake' has no attribute {name!r}")
    from pricelake.spiders import readers

    return getattr(readers, name)


def connect(home: str | os.PathLike[str] | Home | None = None) -> Warehouse:
    """Open a home's warehouse for reading. It never blocks a build, and follows new ones."""
    return Warehouse(home if isinstance(home, Home) else Home(home))


def extract(
    body: bytes, url: str, *, generic: bool = False, currency: str | None = None
) -> list[Offer]:
    """The offers in a reply, as the crawler reads them, with no network.

    A product page gives its main offer first, then its variants. `currency` is used where the
    reply names none. `generic=True` turns the readers of named shops and platforms off.
    """
    from pricelake.spiders.readers import read

    if isinstance(body, str):
        raise PricelakeError("Give the reply's bytes, such as response.content, and not its text.")
    extraction = read(body, url, generic=generic, currency=currency)
    return [reading.offer for reading in extraction.readings]
