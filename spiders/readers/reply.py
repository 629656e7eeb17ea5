"""A shop's answer, as a reader sees it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

import orjson
import stringzilla
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from pricelake.config.sites import Site
from pricelake.core import urls
from pricelake.core.money import Money, parse_money
from pricelake.spiders.extraction import Extraction, read_reply
from pricelake.spiders.extraction.linked_data import json_at
from pricelake.spiders.extraction.shop import Shop


@dataclass(frozen=True)
class Reply:
    """It is decoded and parsed only when asked, and then once."""

    body: bytes
    url: str
    content_type: str | None = None
    site: Site | None = None
    currency: str | None = None
    """For prices that name none."""
    at: datetime | None = None
    """When it was fetched. None is now."""
    shop: Shop | None = None
    """What the shop's other pages have shown."""

    @cached_property
    def text(self) -> str:
        return html_to_unicode(self.content_type, self.body)[1]

    @cached_property
    def json(self) -> Any:
        """None unless the reply is JSON."""
        try:
            return orjson.loads(self.text)
        except orjson.JSONDecodeError:  # Half an emoji in one description must not cost the rest.
            return json_at(self.text) if self.text.startswith(("{", "[")) else None

    @cached_property
    def generic(self) -> Extraction:
        """What the generic reader makes of it."""
        return read_reply(
            self.body,
            self.url,
            content_type=self.content_type,
            site=self.site,
            currency=self.currency,
            at=self.at,
            shop=self.shop,
        )

    @cached_property
    def document(self) -> LexborHTMLParser:
        """Empty unless the reply is HTML within the limits of size and depth."""
        return self.generic.document or LexborHTMLParser("")

    @cached_property
    def url_parts(self) -> SplitResult:
        return urlsplit(urls.absolute(self.url) or "")

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.url_parts.query))

    def has(self, sign: bytes) -> bool:
        """`sign in body`, but quick enough to ask of every reply."""
        return bool(stringzilla.contains(self.body, sign))

    def link(self, href: object) -> str | None:
        """Where a link in this reply leads."""
        if not href or not isinstance(href, str):
            return None
        return urls.absolute(href, self.url_parts.geturl() or None)

    def money(self, text: str | None) -> Money | None:
        """The amount and currency in a text that was written for people."""
        locale = self.site.locale if self.site else None
        return parse_money(text, locale=locale, currency=self.currency)

    def with_query(self, **changes: object) -> str:
        """This URL with some parameters set, or with None, removed."""
        pairs = parse_qsl(self.url_parts.query, keep_blank_values=True)
        kept = [pair for pair in pairs if pair[0] not in changes]
        given = [pair for pair in changes.items() if pair[1] is not None]
        return self.url_parts._replace(query=urlencode([*kept, *given]), fragment="").geturl()

    def number(self, parameter: str, default: int) -> int:
        """A count in the URL, such as the page's."""
        given = self.query.get(parameter, "")
        return int(given) if given.isdecimal() and len(given) < 10 and int(given) else default
