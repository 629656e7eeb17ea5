"""Hands a reply to the reader that claims it, and to the generic one if that fails."""

import logging
from dataclasses import replace
from datetime import datetime

from pricelake.config.sites import Site
from pricelake.lake.home import Home
from pricelake.spiders.extraction import Evidence, Extraction, read_reply
from pricelake.spiders.extraction.limits import time_limit
from pricelake.spiders.extraction.misleading_cards import with_cards_checked
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.shop import Shop
from pricelake.spiders.extraction.site_fields import selected_fields
from pricelake.spiders.extraction.taught import with_taught
from pricelake.spiders.readers.merchant_feed import MerchantFeed
from pricelake.spiders.readers.reader import Reader, Reply
from pricelake.spiders.readers.registry import all_readers

_log = logging.getLogger(__name__)


def read(
    body: bytes,
    url: str,
    *,
    content_type: str | None = None,
    site: Site | None = None,
    currency: str | None = None,
    generic: bool = False,
    home: Home | None = None,
    at: datetime | None = None,
    shop: Shop | None = None,
) -> Extraction:
    """What a reply is, and its offers. `at` is when it was fetched, if that was not just now.

    No reply makes it raise. A user's reader that cannot be loaded does.
    """
    if generic:
        return read_reply(
            body,
            url,
            content_type=content_type,
            site=site,
            currency=currency,
            generic=True,
            at=at,
            shop=shop,
        )
    currency = (currency or "").upper() or (site.currency if site else None)
    reply = Reply(body, url, content_type, site, currency, at, shop)
    found = _read_with_any(reply, home)
    return with_cards_checked(found, reply.url, shop.misleading_cards) if shop else found


def _read_with_any(reply: Reply, home: Home | None) -> Extraction:
    for reader in all_readers(home):
        try:
            if reader.claims(reply):
                # A feed may be far larger than a page, and its rows take even time.
                with time_limit(applies=not isinstance(reader, MerchantFeed)):
                    return _read_with(reader, reply)
        except Exception as error:  # One page that a reader did not foresee must not end a crawl.
            _log.debug("The %s reader failed on %s", reader.name, reply.url, exc_info=True)
            note = f"The {reader.name} reader failed ({error!r:.200}), so the generic one was used."
            is_lost = not reply.generic.readings and reply.generic.kind != "gone"
            found = replace(reply.generic, notes=[*reply.generic.notes, note])
            return replace(found, cut_short=note) if is_lost else found
    return reply.generic


def _read_with(reader: Reader, reply: Reply) -> Extraction:
    found = reader.read(reply)
    if found is None:
        if reply.generic.kind in ("blocked", "gone"):
            return reply.generic
        return replace(reply.generic, notes=[*reply.generic.notes, reader.unknown_layout])
    if found.document is None:
        found = replace(found, document=reply.generic.document)
    if reply.shop and reply.shop.lessons:
        found = with_taught(found, reply.generic.taught)
    return _explained(_with_selectors(found, reply), reader)


def _with_selectors(found: Extraction, reply: Reply) -> Extraction:
    """A site file's selectors outrank any reader on a product's page."""
    site = reply.site
    if not (site and site.fields and found.document and found.kind == "product" and found.readings):
        return found
    page = HtmlPage(reply.text, reply.url, locale=site.locale, currency=reply.currency)
    selected = selected_fields(page, site.fields)
    main, *variants = found.readings
    offer, extractor = main.offer, main.extractor
    if "price" in selected:
        variants, extractor = [], "selector"
        main = replace(main, fault=None, raw=None)
        offer = replace(offer, currency=offer.currency or reply.currency, confidence=1.0)
        if selected["price"] != offer.price:
            offer = replace(
                offer, price_max=None, list_price=None, conditional_price=None, price_condition=None
            )
    offer = replace(offer, **selected)
    empty = frozenset(one for one in main.unread if getattr(offer, one) is None or one == "variant")
    main = replace(main, offer=offer, extractor=extractor, unread=empty - selected.keys())
    why = "the site file's selector comes first"
    evidence = [one.overruled(selected, why) for one in found.evidence if one.source != "selector"]
    evidence += [Evidence(field, str(value), "selector") for field, value in selected.items()]
    return replace(found, readings=[main, *variants], evidence=evidence)


def _explained(found: Extraction, reader: Reader) -> Extraction:
    evidence = [Evidence("reader", reader.name, "URL and body"), *found.evidence]
    is_told = any(one.field == "price" and not one.passed_over for one in evidence)
    if found.kind == "product" and found.readings and not is_told:
        main = found.readings[0]
        if main.offer.price:
            evidence.append(Evidence("price", str(main.offer.price), main.extractor))
    return replace(found, evidence=evidence)
