"""pricelake: what shops charge, in one DuckDB warehouse."""

import os

from lake.errors import PricelakeError
from lake.home import Home
from lake.offer import Offer
from pricelake.products import Product, SiteOffer
from pricelake.warehouse import Warehouse

__all__ = ["Offer", "PricelakeError", "Product", "SiteOffer", "Warehouse", "connect", "extract"]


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
    from spiders.readers import read

    if isinstance(body, str):
        raise PricelakeError("Give the reply's bytes, such as response.content, and not its text.")
    extraction = read(body, url, generic=generic, currency=currency)
    return [reading.offer for reading in extraction.readings]
