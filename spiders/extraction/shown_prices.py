"""The amounts that a visitor sees, and which of them is the price."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, permutations

from selectolax.lexbor import LexborNode

from pricelake.core.money import Money, is_range
from pricelake.spiders.extraction import price_roles
from pricelake.spiders.extraction.amount_labels import captions, element_of, words_after
from pricelake.spiders.extraction.layout import PAGE_FRAME, PageLayout, marks
from pricelake.spiders.extraction.lines import Line, ancestors, lines_in
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.stock import precedes_buy_button

MAX_LINES = 200
MAX_AMOUNTS = 24
"""How far from the heading amounts are looked for, and how many are weighed."""
LIKELY, GOOD, SURE = 2.0, 3.5, 5.0
"""Scores: it may be the price; it needs no other evidence; it can stand against the markup."""

_LINES_PAST_A_PRICE = 10
_BUY_BOX = 12

_PRICE = re.compile(r"pri[cjsx]|preis|pre[cç][oi]|prezzo|cena|hinta|fiyat|amount|money|\bcost")
_PRICE_LABEL = re.compile(
    r"(?<!\w)(?:price|now|only|sale|preis|jetzt|prix|precio|preço|prezzo|prijs|pris|cena|цена"
    r"|ціна|hinta|hind|preț|pret|fiyat|价格|価格|판매가|harga|giá|ár|τιμή|السعر)\W{0,3}$",
    re.IGNORECASE,
)
_CURRENT = re.compile(r"\b(?:^ins|sales?|special|current|final|now|our|new|actual|selling|deal)\b")
_REGULAR = re.compile(r"\breg(?:ul[aä]\w+)?\b|\bnormal")
_REDUCED = re.compile(
    r"\b(?:sale|now|special|our price|offer price|deal|jetzt|por|nu|ahora|maintenant|teraz)\b"
    r"|^ (?:to|voor|auf) $"
)
_STRUCK = ("del", "s", "strike")
_MOST_TAX = Decimal("1.27")
_DIGIT = re.compile(r"\d")
_MAYBE_MONEY = re.compile(r"[$£¥€₠-₿＄￥円元원฿৳]|\d[.,]\d\d\b|\d[.,]-")


@dataclass(slots=True, eq=False)
class ShownPrice:
    amount: Decimal
    currency: str | None
    sign: str | None
    element: LexborNode
    role: str | None
    """What the amount is, if it is plainly not the price."""
    score: float
    high: Decimal | None = None
    """The top of a range."""
    line: int = 0
    label: str = ""
    """The words that lead up to it."""


def prices_on(layout: PageLayout) -> list[ShownPrice]:
    """Every amount around the heading, the likeliest price first."""
    found: list[ShownPrice] = []
    enough = MAX_LINES
    for index, line in layout.near(MAX_LINES):
        if len(found) >= MAX_AMOUNTS or index > enough:
            break
        if not _DIGIT.search(line.text):
            continue
        above = None if layout.is_heading(index - 1) else layout.line(index - 1)
        for shown in _prices_in_line(line, above.text if above else "", layout.page, layout):
            shown.line = index
            shown.role = layout.foreign(shown.element) or shown.role
            if shown.high and layout.is_in_link(shown.element):  # A filter: "$25 - $50".
                shown.role = shown.role or PAGE_FRAME
            distance = layout.distance(index)
            # A column for buying often comes after all of the description in the source.
            if distance > _BUY_BOX and not shown.role and precedes_buy_button(layout, index):
                distance = _BUY_BOX
            shown.score += 3 - (distance / 4) ** 0.5 - 2 * layout.is_heading(index)
            found.append(shown)
            if shown.role is None and shown.score >= GOOD:
                further = _LINES_PAST_A_PRICE * (1 if shown.score >= SURE else 4)
                enough = min(enough, max(index, 0) + further)
    return _ranked(found)


def prices_in(element: LexborNode, page: HtmlPage) -> list[ShownPrice]:
    """Every amount in one element, such as a card, the likeliest price first."""
    return _ranked(list(amounts_in(islice(lines_in(element), MAX_LINES), page)))


def amounts_in(lines: Iterable[Line], page: HtmlPage) -> Iterator[ShownPrice]:
    label = ""
    for line in lines:
        yield from _prices_in_line(line, label, page)
        label = line.text


def price_paid(prices: list[ShownPrice]) -> ShownPrice | None:
    """The one that a buyer pays. Cloth is sold by the metre, and trade shops quote before tax."""
    plain = next((one for one in prices if one.role is None), None)
    if plain and plain.score >= GOOD:
        return plain
    if with_tax := _beside_price_before_tax(prices):
        return with_tax
    fallbacks = (price_roles.BEFORE_TAX, price_roles.PER_UNIT)
    return next((one for one in prices if one.role in fallbacks and one.score >= SURE), plain)


def list_price(prices: Iterable[ShownPrice], paid: ShownPrice) -> Decimal | None:
    """The higher price that is shown crossed out, or called the old one, beside the price."""
    for one in prices:
        is_beside = one.role == price_roles.LIST and abs(one.line - paid.line) <= 4
        if is_beside and one.amount > paid.amount and one.currency == paid.currency:
            return one.amount
    return None


def _beside_price_before_tax(prices: list[ShownPrice]) -> ShownPrice | None:
    """The amount that is a shown net price plus tax is the price, whatever its class is called."""
    nets = [one for one in prices if one.role == price_roles.BEFORE_TAX]
    for one in prices:
        if one.role == price_roles.LIST and one.score >= SURE and one.element.tag not in _STRUCK:
            beside = [net.amount for net in nets if net.line - one.line == 1]
            if beside and beside[0] < one.amount <= beside[0] * _MOST_TAX:
                one.role = None
                return one
    return None


def _ranked(prices: list[ShownPrice]) -> list[ShownPrice]:
    prices.sort(key=lambda one: -one.score)
    plain = [one for one in prices if one.role is None and one.sign][:6]
    for higher, lower in permutations(plain[:4], 2):
        if plain[0] in (higher, lower) and _replaces(lower, higher):
            for one in plain:
                if one.amount == higher.amount:
                    one.role = price_roles.LIST
            break
    return prices


def _replaces(lower: ShownPrice, higher: ShownPrice) -> bool:
    """Style sheets cross prices out unseen. Of two side by side, the lower is the one to pay."""
    if lower.currency != higher.currency or not higher.amount / 5 < lower.amount < higher.amount:
        return False
    apart = abs(higher.line - lower.line)
    if _REGULAR.search(higher.label) or _REDUCED.search(lower.label):
        return apart <= 2 and lower.score >= LIKELY
    is_close = apart <= 1 and abs(higher.score - lower.score) < 1.5 and not higher.high
    return is_close and _share_a_box(higher.element, lower.element)


def _share_a_box(one: LexborNode, other: LexborNode) -> bool:
    ours = {node.mem_id for node in islice(ancestors(one), 4)}
    box = next((node for node in islice(ancestors(other), 4) if node.mem_id in ours), None)
    if box is None:
        return False
    words = " ".join(line.text for line in islice(lines_in(box), 10)).lower()
    rest = re.sub(r"regular|price|sale|now|off|save|unit|per", "", words)
    return len(re.findall(r"[^\W\d]{4,}", rest)) == 0


def _prices_in_line(
    line: Line, label: str, page: HtmlPage, layout: PageLayout | None = None
) -> Iterator[ShownPrice]:
    text = line.text
    if not _DIGIT.search(text) or (len(text) > 48 and not _MAYBE_MONEY.search(text)):
        return
    numbers = page.money_in(text[:400])
    signed = [money for money in numbers if money.sign]
    if signed and len(numbers) > 1 and is_range(text, numbers[0], numbers[1]):
        low, high = numbers[:2]
        if not low.sign:  # "26 - 50 €"
            signed.insert(0, Money(low.amount, high.currency, high.sign, low.start, low.end))
    amounts = signed or (numbers if len(numbers) <= 2 and len(text) < 24 else [])
    told, top = 0, None
    for place, money in enumerate(amounts):
        if money is top:
            continue
        following = amounts[place + 1 : place + 3]
        top = following.pop(0) if following and is_range(text, money, following[0]) else None
        if not money.amount:  # Zero is no price, and a range from zero is a filter.
            continue
        before = text[max(amounts[place - 1].end if place else 0, told) : money.start]
        after = text[(top or money).end : following[0].start if following else None]
        if following:
            own = words_after(line, top or money, following[0])
            told = (top or money).end + len(own)
            after = own or (after if after.lstrip().startswith(("/", "(", "per ")) else "")
        if not place and not before.strip() and len(label) < 32 and not _DIGIT.search(label):
            before = label if label.endswith(":") or _is_label_of(label, line) else ""
        if money.sign and not (before or after) and len(amounts) == 1:
            before, after = captions(line)
        if shown := _weigh(money, element_of(line, money), before, after, page, layout):
            shown.high, shown.label = top.amount if top else None, before[-30:].lower()
            yield shown


def _is_label_of(label: str, line: Line) -> bool:
    cell = any(node.tag in ("td", "dd") for node in islice(ancestors(line.elements[0]), 3))
    return cell or bool(re.search("price|subscri|member", label.lower()))


def _weigh(
    money: Money,
    element: LexborNode,
    before: str,
    after: str,
    page: HtmlPage,
    layout: PageLayout | None,
) -> ShownPrice | None:
    around = list(islice(layout.branch(element) if layout else ancestors(element), 5))
    named = [marks(node) for node in around]
    called_price = any(_PRICE.search(name) for name in named[:3])
    labelled = bool(_PRICE_LABEL.search(before[-20:]))
    if not (money.sign or labelled or _is_bare_price(named, before + after)):
        return None
    role = price_roles.role_from_words(before, after) or _role_from_markup(around, named, page)
    score = (
        (2.5 if called_price else 1 if any(_PRICE.search(name) for name in named) else 0)
        + labelled
        + any(_CURRENT.search(name) for name in named[:3])
        + 2 * any(node.attributes.get("itemprop") == "price" for node in around[:3])
        + (1 if money.sign else -1.5)
        - min(max(len(before) + len(after) - 20, 0) / 15, 4)
    )
    return ShownPrice(money.amount, money.currency, money.sign, element, role, score)


def _is_bare_price(named: list[str], beside: str) -> bool:
    is_alone = not re.search(r"\w", beside)
    return is_alone and any(re.search(r"price|preis|prix", name) for name in named[:2])


def _role_from_markup(around: list[LexborNode], named: list[str], page: HtmlPage) -> str | None:
    for level, (node, name) in enumerate(zip(around, named, strict=True)):
        given = node.attributes
        is_struck = not page.struck_classes.isdisjoint((given.get("class") or "").split())
        if is_struck or "line-through" in (given.get("style") or ""):
            return price_roles.LIST
        if node.tag == "label" and node.css_first("[type=checkbox]"):
            return price_roles.OTHER_OFFER
        role = price_roles.role_from_marks(name)
        # A wrapper is often named after one of the several amounts in it: "price--has-compare".
        if role and (level == 0 or node.tag in _STRUCK or _holds_one_amount(node)):
            return role
    return None


def _holds_one_amount(node: LexborNode) -> bool:
    amounts = set(re.findall(r"\d[\d.,]*", node.text()[:2000]))
    return len(amounts) <= (1 if _PRICE.search(marks(node)) else 4)
