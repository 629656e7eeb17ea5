"""Reads a reply with the reader of its shop or platform, or else the generic one."""

from lake.sites import Site
from spiders.extraction import Extraction, read_reply
from spiders.readers.reader import Reader, Reply

__all__ = ["Reader", "Reply", "all_readers", "read"]


def all_readers() -> list[Reader]:
    return []


def read(
    body: bytes,
    url: str,
    *,
    content_type: str | None = None,
    site: Site | None = None,
    currency: str | None = None,
    generic: bool = False,
) -> Extraction:
    return read_reply(
        body, url, content_type=content_type, site=site, currency=currency, generic=generic
    )
