"""Decides what a reply is, and hands it to the reader for that."""

from selectolax.lexbor import LexborHTMLParser

from lake.money import find_money
from lake.offer import Offer, Reading
from lake.sites import Site
from spiders.extraction.result import Extraction


def read_reply(
    body: bytes,
    url: str,
    *,
    content_type: str | None = None,
    site: Site | None = None,
    currency: str | None = None,
    generic: bool = False,
) -> Extraction:
    document = LexborHTMLParser(body, encoding=True)
    heading = document.css_first("h1")
    price = heading.parent.css_first("[class*=price]") if heading and heading.parent else None
    money = next(find_money(price.text(), locale="en", currency=currency), None) if price else None
    if not (heading and money):
        return Extraction("other", document=document)
    offer = Offer(name=heading.text().strip(), url=url, price=money.amount, currency=money.currency)
    return Extraction("product", [Reading(offer=offer, kind="page", extractor="page")], document)
