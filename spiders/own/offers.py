"""Makes a reading of an item that a user's spider yielded, whatever types its values have."""

import difflib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, get_args

from scrapy.http import Response, TextResponse
from w3lib.html import replace_entities, replace_tags

from pricelake.config.sites import Site
from pricelake.config.spider_files import EXTRACTOR
from pricelake.core import money, urls
from pricelake.core.availability import availability_in
from pricelake.core.barcodes import gtin14
from pricelake.core.currencies import currency_code, meanings
from pricelake.core.item_details import condition_in, plausible_code, price_condition_in
from pricelake.core.offer import OFFER_FIELDS, Availability, Offer, Reading
from pricelake.core.quantities import pack_size
from pricelake.core.text import tidy
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.readers.readings import record
from pricelake.spiders.readers.reply import Reply
from pricelake.spiders.status import CrawlStatus

_AMOUNTS = ("price_max", "list_price", "conditional_price", "shipping")
_NUMBERS = {"min_order": int, "rating": float, "confidence": float}
_JOINED = {"name": " ", "description": " ", "variant": " ", "availability": " ", "category": " > "}
_THOUSANDS_OR_NOT = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_WORDS: dict[str, Callable[[str], str | None]] = {
    "availability": lambda text: text if text in get_args(Availability) else availability_in(text),
    "condition": condition_in,
    "price_condition": price_condition_in,
    "gtin": gtin14,
    "sku": plausible_code,
    "mpn": plausible_code,
}


class Unreadable(ValueError):
    """Says what is wrong with a value."""


def is_offer(item: Mapping[str, Any]) -> bool:
    """A spider may also yield reviews, say. An offer that lacks its name is still one."""
    return any(field in item for field in ("name", "price", "url", "sku"))


class ItemReader:
    """Reads the items of one reply, or those that came of none."""

    def __init__(self, site: Site, status: CrawlStatus, response: Response | None) -> None:
        self._site, self._status, self._response = site, status, response
        self._url = status.mask(urls.normalise(response.url) or "") if response else ""

    def read(self, item: Mapping[str, Any]) -> Reading:
        given = {
            field: values for field in OFFER_FIELDS if (values := self._given(item.get(field)))
        }
        for field in item.keys() - OFFER_FIELDS:
            near = difflib.get_close_matches(str(field).lower(), OFFER_FIELDS, 1)
            hint = f". Did you mean `{near[0]}`?" if near else ""
            self._status.note(f"`{field!s:.60}` is no field of an offer, and was left out{hint}")
        fault, fields = None, self._others(given)
        try:
            fields |= self._price(given.get("price", []), fields.get("currency"))
        except Unreadable as why:
            fault = f"the price cannot be read: {why}"
        base = self._url or self._site.start_urls[0]
        for field in fields.keys() & {"url", "image_url"}:
            fields[field] = urls.absolute(fields[field], base)
        reading = record(Offer(**fields), Reply(b"", self._url), EXTRACTOR)
        if not (fields.get("url") or fields.get("sku")):
            reading = known_by_name(reading)
        if fault:
            raw = json.dumps({"price": [f"{one!s:.200}" for one in given["price"][:10]]})
            return replace(reading, fault=fault, raw=raw)
        return reading

    def _given(self, value: object) -> list[Any]:
        """The values that are not blank. An ItemLoader makes a list of each field."""
        values = value if isinstance(value, list | tuple) else [value]
        texts = (tidy(self._status.mask(one)) if isinstance(one, str) else one for one in values)
        return [one for one in texts if one is not None and not _is_nan(one)]

    def _others(self, given: Mapping[str, list[Any]]) -> dict[str, Any]:
        """A field other than the price that cannot be read costs only itself."""
        fields: dict[str, Any] = {}
        for field in sorted(given.keys() - {"price"}, key=lambda field: field != "currency"):
            try:
                if field in _AMOUNTS:
                    found = self._money(given[field], fields.get("currency"))
                    fields[field] = found[0].amount if found else None
                elif field in _NUMBERS:
                    fields[field] = _NUMBERS[field](_first_number(given[field][0]))
                elif field not in ("quantity", "unit"):
                    fields[field] = self._word(field, given[field])
            except Unreadable as why:
                self._status.note(f"`{field}` was left out: {why}")
        if size := [str(given[field][0]) for field in ("quantity", "unit") if field in given]:
            fields["quantity"], fields["unit"] = pack_size(" ".join(size))
            if not fields["unit"]:
                self._status.note("`quantity` was left out: it is no pack size, such as 500 g")
        return {field: value for field, value in fields.items() if value is not None}

    def _word(self, field: str, values: list[Any]) -> str | None:
        if field == "availability" and values[0] in (True, False):
            return "in_stock" if values[0] else "out_of_stock"
        if not all(isinstance(one, str | Real | Decimal) for one in values):
            raise Unreadable("it is not text")
        text = _JOINED[field].join(map(str, values)) if field in _JOINED else str(values[0])
        if field == "currency":
            return self._settle(text, None) or text  # Validation refuses one that is unknown.
        if field in _WORDS and not _WORDS[field](text):
            raise Unreadable("it is not a valid one")
        return _WORDS[field](text) if field in _WORDS else text

    def _price(self, values: list[Any], stated: str | None) -> dict[str, Any]:
        if not (found := self._money(values, stated)):
            return {}
        low = found[0]
        if stated and low.sign and low.currency and low.currency != stated:
            raise Unreadable(f"it is in {low.currency}, but `currency` is {stated:.20}")
        currency = low.currency if low.sign else self._settle(None, stated)
        fields = {"price": low.amount, "currency": stated or currency}
        return fields | ({"price_max": found[1].amount} if found[1:] else {})

    def _money(self, values: list[Any], stated: str | None) -> list[money.Money]:
        """No amount, one, or the two ends of a range."""
        if values and all(isinstance(one, str) for one in values):
            text = replace_entities(replace_tags(" ; ".join(values), " ; "))
            # A sign may have come in an element of its own, but "19" and "99" are not "19 99".
            text = " ; ".join(filter(None, map(str.strip, text.split(";"))))
            return self._money_in(re.sub(r"(?<!\d) ; | ; (?!\d)", " ", text), stated)
        if len(amounts := set(map(_number, values))) > 1:
            raise Unreadable("it has several amounts")
        return [money.Money(amount, None) for amount in amounts]

    def _money_in(self, text: str, stated: str | None) -> list[money.Money]:
        locale = self._site.locale
        if _THOUSANDS_OR_NOT.fullmatch(text):
            if not locale:
                raise Unreadable("its dot may mark thousands. Yield a number, or set `locale`")
            return list(money.find_money(text, locale=locale))
        if re.fullmatch(r"\d+\.\d+", text):
            return [money.Money(_number(Decimal(text)), None)]
        found = list(
            money.find_money(text, locale=locale, settle=lambda s: self._settle(s, stated))
        )
        if not found and re.search(r"\d", text):
            raise Unreadable("it is not an amount")
        if not found:  # "Free" is 0, and "Call us" is nothing.
            return list(filter(None, [money.parse_money(text)]))
        if money.negative_amount(text):
            return [replace(found[0], amount=-found[0].amount)]
        signed = next((one for one in found if one.sign), found[0])
        if len(found) == 2 and money.is_range(text, *found):
            return [replace(signed, amount=found[0].amount), found[1]]
        # A page may show its price twice, but "19" and "19" may also be 19.19.
        is_repeated = signed.amount % 1 or all(one.sign for one in found)
        if found[1:] and not (is_repeated and len({one.amount for one in found}) == 1):
            raise Unreadable("it has several amounts")
        return [signed]

    def _settle(self, sign: str | None, stated: str | None) -> str | None:
        """What the item or the site file says, or else what the page shows."""
        given = stated or self._site.currency
        if sign is None:
            return given or self._page.currency
        if given in (codes := meanings(sign)) or len(codes) < 2:
            return currency_code(sign, currency=given)
        return self._page.currency_of(sign)

    @cached_property
    def _page(self) -> HtmlPage:
        response, site = self._response, self._site
        text = response.text if isinstance(response, TextResponse) else ""
        html = text if text.lstrip().startswith("<") else ""
        return HtmlPage(html, self._url or site.start_urls[0], locale=site.locale)


def known_by_name(reading: Reading) -> Reading:
    """The URL of a listing says nothing of which item it is, as items move between its pages."""
    name = reading.offer.name
    return replace(reading, item_id=name.lower()) if name and not reading.offer.sku else reading


def _is_nan(value: object) -> bool:
    return isinstance(value, float | Decimal) and Decimal(value).is_nan()


def _number(value: object) -> Decimal:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise Unreadable("it is neither text nor a number")
    number = Decimal(str(value))
    if not number.is_finite() or abs(number) >= money.MAX_AMOUNT:
        raise Unreadable("it is out of range")
    return Decimal(f"{number:.12f}".rstrip("0").removesuffix("."))


def _first_number(value: object) -> Decimal:
    if not isinstance(value, str):
        return _number(value)
    if (amount := money.parse_amount(value)) is None:
        raise Unreadable("it has no number")
    return amount
