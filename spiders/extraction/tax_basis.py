"""Whether a page says that its price includes tax."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from pricelake.core.words import roles_around, roles_within
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.linked_data import json_ld, microdata, objects_in
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.schema_prices import stated_prices
from pricelake.spiders.extraction.shown_prices import ShownPrice

_TAX = frozenset({"with_tax", "before_tax"})
_LONGEST_REMARK = 60
_LINES_BELOW = 2
_CODE = re.compile(r"\s*[A-Z]{3}\b")
_RATE = re.compile(r"\d[\d.,]* ?%")


def includes_tax(found: Candidates, amount: Decimal) -> bool | None:
    """The words beside the amount come first, then those below it, then markup."""
    own = [one.shown for one in found.shown if one.shown and not one.foreign]
    showings = [one for one in own if one.amount == amount]
    if any(_said(one) for one in showings):
        return said_of(showings)
    if not any(_said(one) for one in own) and (below := _below(found, showings)):
        return _sole(role == "with_tax" for role in below)
    return _sole(_in_markup(found.page, amount))


def said_of(showings: Iterable[ShownPrice]) -> bool | None:
    """Class names do not count, as themes call the only price "without tax"."""
    return _sole(role == "with_tax" for one in showings for role in _said(one))


def _said(shown: ShownPrice) -> frozenset[str]:
    """A currency code may stand between the amount and its words: "$9.00 USD excl. VAT"."""
    code = _CODE.match(shown.after)
    later = roles_around("", shown.after[code.end() :]) if code else frozenset()
    return (shown.said | later) & _TAX


def _below(found: Candidates, showings: list[ShownPrice]) -> frozenset[str]:
    """The roles in a remark on a line of its own, such as "All prices excl. VAT"."""
    for shown in (one for one in showings if one.line >= 0):
        for index in range(shown.line + 1, shown.line + 1 + _LINES_BELOW):
            text = line.text if (line := found.layout.line(index)) else ""
            if len(text) > _LONGEST_REMARK or re.search(r"\d|:$", _RATE.sub("", text)):
                break
            roles = roles_within(text)
            if roles & _TAX and (roles <= {*_TAX, "price"} or roles_around("", text) & _TAX):
                return roles & _TAX
    return frozenset()


def _in_markup(page: HtmlPage, amount: Decimal) -> Iterator[bool]:
    for read in (json_ld, microdata) if page.has("valueAddedTaxIncluded") else ():
        for _, item in objects_in(read(page)):
            for price in stated_prices(item, page):
                if price.amount == amount and price.has_tax is not None:
                    yield price.has_tax


def _sole(answers: Iterable[bool]) -> bool | None:
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else None
