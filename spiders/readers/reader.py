"""What a reader of one shop or platform is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson
from w3lib.encoding import html_to_unicode

from lake.sites import Site
from spiders.extraction import Extraction
from spiders.extraction.page import Page


@dataclass(frozen=True)
class Reply:
    """A shop's answer. It is decoded and parsed only when asked."""

    body: bytes
    url: str
    content_type: str | None = None
    site: Site | None = None
    currency: str | None = None
    """For prices that name none."""

    @cached_property
    def text(self) -> str:
        return html_to_unicode(self.content_type, self.body)[1]

    @cached_property
    def page(self) -> Page:
        locale = self.site.locale if self.site else None
        return Page(self.text, self.url, locale=locale, currency=self.currency)

    @cached_property
    def json(self) -> Any:
        """None unless the reply is JSON."""
        try:
            return orjson.loads(self.text)
        except orjson.JSONDecodeError:
            return None


class Reader:
    """Knows what is peculiar to one shop or platform. It keeps no state and uses no network."""

    name: str
    confined = False
    """Whether a crawl keeps to its start pages' listings and their items: true of a marketplace."""

    def claims(self, reply: Reply) -> bool:
        """Whether this reader is meant for a reply."""
        raise NotImplementedError

    def read(self, reply: Reply) -> Extraction | None:
        """None for a layout that it does not know, which the generic reader then takes."""
        raise NotImplementedError

    def bulk_urls(self, reply: Reply) -> list[str]:
        """If the reply is a page of this platform, where its whole catalogue may begin."""
        return []

    def search_url(self, start_url: str, query: str) -> str | None:
        """If the address is this shop's, its first page of results for some words."""
        return None
