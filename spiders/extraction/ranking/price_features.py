"""What the rankers see of each amount: its page, its other showings, and its own place."""

import math
import re
from collections import Counter, defaultdict
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from pricelake.core.words import roles_within
from pricelake.spiders.extraction.candidates import Candidate, Candidates
from pricelake.spiders.extraction.class_names import is_price_name
from pricelake.spiders.extraction.heading import likeness, overlap
from pricelake.spiders.extraction.layout import OTHER_PRODUCT, PageLayout
from pricelake.spiders.extraction.ranking.ranker import Features
from pricelake.spiders.extraction.shown_prices import NOT_THE_PRICE, ShownPrice

FAR = 999
WORD = "word "
"""Begins the features that are kept only if many shops have them."""

_MOST_TAX = Decimal("1.275")
_TAX = ("with_tax", "before_tax")
_DIGIT = re.compile(r"\d")
_WORDS = re.compile(r"[^\W\d]{2,}")


def price_features(found: Candidates) -> list[Features]:
    """One for each of `found.prices`."""
    by_amount = defaultdict(list)
    for one in found.prices:
        by_amount[one.amount].append(one)
    own = [one.shown for one in found.shown if one.shown and not one.foreign]
    own.sort(key=lambda one: (one.line, one.money.start))
    page, amounts = _of_page(found, own), _Amounts(found, own)
    of_amount = {amount: page | amounts.features(same) for amount, same in by_amount.items()}
    shapes = Counter(tuple(one.shown.named[:3]) for one in found.shown if one.shown)
    rows = []
    for one in found.prices:
        row = of_amount[one.amount] | {f"from {one.source}": 1, "against": bool(one.role)}
        if one.foreign:
            row["another product's" if one.foreign == OTHER_PRODUCT else "in the frame"] = 1
        if shown := one.shown:
            row |= _of_place(shown, found) | {"shapes": shapes[tuple(shown.named[:3])]}
            row |= {} if one.foreign else _of_neighbours(shown, own)
        elif stated := one.stated:
            row["name fits"] = likeness(stated.name, found.layout.name or found.page.title)
            row |= {"range": bool(stated.price_max), "signed": bool(stated.currency)}
        else:
            row["loose in a script"] = 1
            row["first in a script"] = one.amount == found.in_scripts[0][1]
            row["plain key"] = one.path.lower() in ("script price", "script productprice")
        rows.append(row)
    return rows


def list_price_features(
    found: Candidates, rows: list[Features], price: Candidate
) -> list[tuple[Candidate, Features]]:
    """The higher amounts, each with its `price_features` and how it stands to the price."""
    showings = [one.shown for one in found.shown if one.shown and one.amount == price.amount]
    higher = []
    for one, row in zip(found.prices, rows, strict=True):
        if one.amount > price.amount:
            row = row | {"times the price": float(one.amount / price.amount)}
            if one.shown:
                apart = (abs(one.shown.line - shown.line) for shown in showings)
                row["lines from the price"] = min(apart, default=FAR)
                levels = (_levels_apart(one.shown, shown) for shown in showings)
                row["levels from the price"] = min(levels, default=FAR)
            row["price is before tax"] = price.role == "before_tax"
            higher.append((one, row))
    return higher


def _of_page(found: Candidates, own: list[ShownPrice]) -> Features:
    mains = [offers[0] for offers in found.markup.values()]
    marked = {offer.price for offer in mains} - {None}
    plain = [one for one in own if not one.role]
    kind, statement = found.page.meta.get("og:type", "").lower(), found.statement
    names = [found.page.title, *(offer.name for offer in mains)]
    ended = (one for one in found.stock if "discontinued" in one.kinds and not one.foreign)
    return {
        "page has a heading": found.layout.heading is not None,
        "page heading fits": max(overlap(found.layout.name, name) for name in names),
        "page amounts": len({one.amount for one in own}),
        "page plain amounts": len({one.amount for one in plain}),
        "page nearest plain": min((found.layout.distance(one.line) for one in plain), default=FAR),
        "page cards": len(found.cards),
        "page markup prices": len(marked),
        "page markup is shown": any(one.amount in marked for one in own),
        "page markup is shown plain": any(one.amount in marked for one in plain),
        "page markup has no price": len(mains) > 1 and not marked,
        "page markup sold out": any(offer.availability == "out_of_stock" for offer in mains),
        "page variants": max(len({o.price for o in offers}) for offers in found.markup.values()),
        "page has a button": found.button is not None,
        "page can buy": bool(found.button and found.button.can_buy),
        "page sold out": bool(statement and statement.says == "out_of_stock"),
        "page discontinued": min((found.layout.distance(one.line) for one in ended), default=FAR),
        "page is free": found.free_at or FAR,
        "page shows zero": any(not one.foreign and one.line > 0 for one in found.zeros),
        "page of one item": found.details.is_of_one_item,
        "page declares a product": len(mains) > 1 or kind.endswith("product"),
        "page is an article": kind == "article",
        "page has tax": any(one.role == "before_tax" for one in own),
    }


class _Amounts:
    """What holds for an amount wherever the page gives it."""

    def __init__(self, found: Candidates, own: list[ShownPrice]) -> None:
        self._found, self._own = found, own
        self._scripts = Counter(amount for _, amount in found.in_scripts)
        self._offers = [offer for offers in found.markup.values() for offer in offers]
        self._marked = next((one for one in found.marked if not one.role), None)
        self._amounts = {one.amount for one in own[:12]}
        self._plain = [one for one in own if not one.role][:6]

    def features(self, same: list[Candidate]) -> Features:
        amount, layout = same[0].amount, self._found.layout
        shown = [one.shown for one in same if one.shown and not one.foreign]
        plain = [one for one in shown if not one.role]
        row: Features = {
            "size": math.log10(amount),
            "is whole": amount == int(amount),
            "times shown": len(shown),
            "times shown plain": len(plain),
            "times on cards": sum(one.foreign == OTHER_PRODUCT for one in same),
            "nearest": min((layout.distance(one.line) for one in shown), default=FAR),
            "times in scripts": self._scripts[amount] + self._scripts[amount * 100],
            "is a variant's": any(offer.price == amount for offer in self._offers),
            "is markup's highest": any(offer.price_max == amount for offer in self._offers),
            "is conditional": any(offer.conditional_price == amount for offer in self._offers),
        }
        for one in same:
            if not one.foreign and one.role:
                row[f"somewhere {one.role}"] = row["somewhere against"] = 1
            elif not one.foreign and one.stated:
                row[f"in {one.source}"] = 1
                row["times in markup"] = row.get("times in markup", 0) + 1
        if self._marked and self._marked.amount != amount:
            ratio = math.log10(amount / self._marked.amount)
            row |= {"to markup": ratio, "from markup": abs(ratio)}
        others = self._amounts - {amount}
        row["has a slipped point"] = not shown and not others.isdisjoint(
            (amount / 100, amount * 1000, amount * 100)
        )
        row["mends markup's point"] = round(abs(row.get("to markup", 0)), 6) in (2, 3)
        if rivals := [one for one in self._plain if one.amount != amount]:
            row["to the first plain"] = math.log10(amount / rivals[0].amount)
            row["plain ones below"] = sum(one.amount < amount for one in rivals)
            currency = next((one.stated.currency for one in same if one.stated), None)
            row["page in other money"] = currency not in (None, rivals[0].money.currency)
        if shown or not same[0].foreign:
            row |= self._sums(amount, others)
        return row

    def _sums(self, amount: Decimal, others: set[Decimal]) -> Features:
        """Savings, bundles and tax make some of a page's amounts follow from the others."""
        nets = (one.amount for one in self._own if one.role == "before_tax")
        grosses = (
            one.amount for one in self._own if one.role != "before_tax" and not one.is_struck
        )
        taxed = (one.amount for one in self._own if "with_tax" in one.said | one.marked)
        unstruck = (
            one.amount for one in self._own if one.role in (None, "list") and not one.is_struck
        )
        savings = (one.amount for one in self._own if one.role == "saving")
        return {
            "is a sum": any(amount - other in others for other in others),
            "is a difference": any(amount + other in others for other in others),
            "is less a saving": any(amount + saving in others for saving in savings),
            "is a net plus tax": any(net < amount <= net * _MOST_TAX for net in nets),
            "has a labelled gross": any(amount < gross <= amount * _MOST_TAX for gross in taxed),
            "is the lowest unstruck": not any(amount / 5 < one < amount for one in unstruck),
            "has a gross": any(amount < gross <= amount * _MOST_TAX for gross in grosses),
        }


def _of_place(shown: ShownPrice, found: Candidates) -> Features:
    layout, button = found.layout, found.button
    below, above = layout.levels_to(shown.element)
    line = layout.line(shown.line)
    row: Features = {
        "line": shown.line,
        "lines from the heading": layout.distance(shown.line),
        "in the heading": layout.is_heading(shown.line),
        "levels below": below,
        "heading levels below": above,
        "lines to the button": button.line - shown.line if button else FAR,
        "lines from the button": abs(button.line - shown.line) if button else FAR,
        "after free": (found.free_at or FAR) < shown.line,
        "after the button": bool(button and button.line < shown.line),
        "signed": bool(shown.money.sign),
        "in other money": shown.money.currency not in (None, _usual_currency(found)),
        "range": bool(shown.high),
        "struck": shown.is_struck,
        "in a link": any(node.tag == "a" for node in shown.around[:3]),
        "in brackets": "(" in shown.before[-12:] and ")" in shown.after[:24],
        "added": shown.before.rstrip().endswith("+"),
        "text before": len(shown.before.strip()),
        "text after": len(shown.after.strip()),
        "line length": len(line.text) if line else 0,
        "named price": next((n for n, one in enumerate(shown.named) if is_price_name(one)), 9),
        "itemprop": any(node.attrs.get("itemprop") == "price" for node in shown.around[:3]),
        "said against": not shown.said.isdisjoint(NOT_THE_PRICE),
        "marked against": not shown.marked.isdisjoint(NOT_THE_PRICE),
    }
    if shown.foreign and all(one.amount != shown.amount for one in found.marked):
        return row
    nearby = roles_within(shown.before[-60:]) | roles_within(shown.after[:60])
    for prefix, roles in (("said", shown.said), ("marked", shown.marked), ("near", nearby)):
        row |= {f"{prefix} {role}": 1 for role in roles}
    row |= _of_box(shown, found.layout)
    row["near against"] = not nearby.isdisjoint(NOT_THE_PRICE)
    for side, step in (("above", -1), ("below", 1)):
        other = None if layout.is_heading(shown.line + step) else layout.line(shown.line + step)
        if other and len(other.text) < 60 and not layout.page.signed_money_in(other.text):
            roles = roles_within(other.text)
            row |= {f"{side} {role}": 1 for role in roles}
            row["beside tax"] = row.get("beside tax") or not roles.isdisjoint(_TAX)
    for level, named in enumerate(shown.named):
        row |= _stems(named, "class" if level < 2 else "outer class")
    return row | _stems(shown.before[-30:], "before") | _stems(shown.after[:30], "after")


def _of_box(shown: ShownPrice, layout: PageLayout) -> Features:
    """An add-on's price shares a small box with a heading, a name or a link of its own."""
    inner = {node.mem_id for node in shown.around[:3]}
    above = (layout.line(at) for at in range(max(shown.line - 2, 1), shown.line))
    starts = ((line, line.elements[0]) for line in above if line and not _DIGIT.search(line.text))
    in_box = [
        (line.text, start.tag)
        for line, start in starts
        if any(node.mem_id in inner for node in islice(layout.branch(start), 4))
    ]
    own = layout.line(shown.line)
    return {
        "under a subheading": any(tag in ("h2", "h3", "h4", "h5") for _, tag in in_box),
        "under a caption": any(not roles_within(text[:60]) for text, _ in in_box),
        "after a link": bool(own and shown.before and layout.is_in_link(own.elements[0])),
    }


def _of_neighbours(shown: ShownPrice, own: list[ShownPrice]) -> Features:
    earlier = own[: own.index(shown)]
    row: Features = {
        "amounts before": len({one.amount for one in earlier} - {shown.amount}),
        "plain before": len(
            {o.amount for o in earlier if not o.role and o.line >= 0} - {shown.amount}
        ),
    }
    twins = (one for one in own if not one.role and one.named[:2] == shown.named[:2])
    row["twins"] = len(
        {one.amount for one in twins if one.line != shown.line and one.said == shown.said}
        - {shown.amount}
    )
    for other in own:
        apart = abs(other.line - shown.line)
        if apart > 3 or other.amount == shown.amount:
            continue
        if not shown.amount / 6 < other.amount < shown.amount * 6:
            continue
        side = "lower" if other.amount < shown.amount else "higher"
        kind = "plain" if not other.role else "list" if other.role == "list" else "other"
        for name, distance in (("lines", apart), ("levels", _levels_apart(shown, other))):
            key = f"{side} {kind} {name}"
            row[key] = max(row.get(key, 0), 6 - distance)
        if not other.role:
            for role in (other.said | other.marked) & {"sale", "regular", "payment", "with_tax"}:
                row[f"{side} is {role}"] = 1
    return row


def _levels_apart(one: ShownPrice, other: ShownPrice) -> int:
    ours = {node.mem_id for node in one.around}
    return next((n for n, node in enumerate(other.around) if node.mem_id in ours), len(ours) + 5)


def _usual_currency(found: Candidates) -> str | None:
    named = (one.shown.money for one in found.shown if one.shown)
    return next((money.currency for money in named if money.sign), None)


@lru_cache(maxsize=4096)
def _stems(text: str, where: str) -> Features:
    return {f"{WORD}{where} {word[:6]}": 1 for word in _WORDS.findall(text.lower())[:12]}
