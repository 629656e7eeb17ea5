"""Amounts of money, as people in each locale write them and as markup does."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from babel import UnknownLocaleError
from babel.numbers import get_currency_precision, get_decimal_symbol

from pricelake.core.currencies import currency_code, home_currency, is_also_word, is_sign, meanings

MAX_TEXT = 2000
"""Characters of one text that are searched for money."""
MAX_AMOUNT = Decimal(10) ** 14
"""DECIMAL(18,4) holds less than this."""

_FLOAT_NOISE = Decimal("5e-7")
_THREE_DECIMALS = frozenset({"BHD", "JOD", "KWD", "LYD", "OMR", "TND"})
_SAME_LENGTH = str.maketrans(
    "\u00a0\u202f\u2009\u2007\u200e\u200f\u200b’`´٫٬，．", "       '''.,,."
)
_NUMBER = re.compile(
    r"""(?: \d{1,3} (?:[ ']\d{3}(?!\d|\ ?%))+ | \d+ | (?<![^\s$£€.])(?<!\w\.)(?=\.\d) )
    (?: [.,]\d+ )*
    (?: [.,]\ \d\d(?![\d.,%]) )?  # Cents that sat in an element of their own.""",
    re.VERBOSE,
)
_SYMBOL = "[$£¥€＄﹩￡￥￦₠-\u20c1֏৳฿៛﷼円元원]"
_WORD = r"(?:[^\W\d_]|[\u0900-\u0eff])"
_SIGN_BEFORE = re.compile(
    # After a word, a lone letter is part of a name: "Vitamin C $12".
    rf"(?:(?:(?<![\w-])(?<![^\W\d]\ )|(?<=\bto\ ))[CR]\ \$"
    rf"|(?<![A-Za-z])(?:(?:US|CA|AU|NZ|HK|CDN)\ |[A-Za-z]{{1,3}})\$|U\$[SD]|\$U"
    rf"|E£|GH[₵¢]|{_SYMBOL}|(?<!\w)S/\.?|(?<!\w){_WORD}(?:\.?{_WORD}){{0,5}}\.?)(?=[ :]{{0,2}}$)"
)
_SIGN_AFTER = re.compile(
    rf"(?:[.,:][-–—]{{1,2}})?\ {{0,2}}(\$\ ?(?:US|CA|AU|NZ)\b|[A-Z]{{1,2}}\$|{_SYMBOL}"
    rf"|so'm|{_WORD}{{1,7}}(?:(?<![A-zА-я])[.\"״]{_WORD})?(?!{_WORD})|:-(?!\ ?\d|\ ?(?:kr|SEK)))"
)
_CODE_AFTER = re.compile(r" ?\(?([A-Z]{3}|usd|cad|aud|nzd|mxn)\b")
_CODE_BEFORE = re.compile(r"\b([A-Z]{3}) ?$")
_CENTS_AFTER_SIGN = re.compile(r" ?((?<=€)\d{3}|\d\d)(?![\d.,]| ?[%€a-zA-Z])")
_WITH_CENTS = re.compile(r"\d\d[.,]\d\d$")
_COINS = re.compile(r"(\d\d?(?:\.\d)?)( ?¢|p\b)")
_DATE = re.compile(r"\d\d?\.\d\d?\.\d{4}")
_RANGE = re.compile(r"\s*(?:[-–—~]|to|bis|à|до)\s*")
_NOW = re.compile(r"\b(?:now|jetzt|maintenant|ahora)\W*$", re.IGNORECASE)
_MINUS = re.compile(r"((?:[A-Z]{3}|[A-Z]{0,2}[^\w\s.,−–-])?) ?[−–-] ?(?=\D{0,4}\d)")
_FREE = re.compile(r"\W*(free|gratis|gratuit|kostenlos|бесплатно)\W*", re.IGNORECASE)

Settle = Callable[[str | None], str | None]
"""Gives the currency of a sign, or of a number that has none."""


@dataclass(frozen=True, slots=True)
class Money:
    amount: Decimal
    currency: str | None
    sign: str | None = None
    """The currency as it was written, if it was."""
    start: int = 0
    end: int = 0
    """Where the amount and its sign stand in the text."""


def find_money(
    text: str,
    *,
    locale: str | None = None,
    currency: str | None = None,
    country: str | None = None,
    settle: Settle | None = None,
) -> Iterator[Money]:
    """Each number in the text that could be an amount, with the sign that it has, if any.

    The hints settle a shared sign such as "$", and `locale` also whether "1.299" is a thousand.
    `settle` takes the place of `currency`, and is asked only when an amount needs it.
    """
    text = text[:MAX_TEXT].translate(_SAME_LENGTH)
    place = country or locale
    settle = settle or _by_hints(place, currency)
    taken = 0
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        if start < taken or text[end : end + 2].lstrip()[:1] == "%" or _DATE.fullmatch(number[0]):
            continue
        if coins := _in_coins(text, number, place, settle):
            taken = coins.end
            yield coins
            continue
        digits, sign = number[0], None
        before = _SIGN_BEFORE.search(text, max(taken, start - 10), start)
        after = _SIGN_AFTER.match(text, end)
        if before and (sign := _sign(before[0], place, settle)):
            start = before.start()
        elif before and before[0] == "R" and _WITH_CENTS.search(digits):  # Rand, not a model.
            sign, start = "R", before.start()
        elif after and (sign := _sign(after[1], place, settle)):
            end = after.end()
            if sign == "€" and digits.isdigit() and text[end - 2].isdigit():
                if cents := _CENTS_AFTER_SIGN.match(text, end):  # "35€ 99", and fuel at "1€759"
                    # A fourth place keeps three decimals from passing for thousands.
                    decimals = cents[1] if len(cents[1]) == 2 else f"{cents[1]}0"
                    digits, end = f"{digits}.{decimals}", cents.end()
            elif _leads_next_number(text, after):
                sign, end = None, number.end()
        code = sign and _code_beside(text, sign, start, end)
        # Most bare numbers are no money, and only one such as 1.299 needs its currency to be read.
        if not code:
            code = settle(sign) if sign or digits[-4:-3] in (".", ",") else currency
        taken = end
        if (amount := _amount(digits, locale, code)) is not None:
            yield Money(amount, code, sign, start, end)


def parse_money(
    text: str | None, *, locale: str | None = None, currency: str | None = None
) -> Money | None:
    """The amount after "now", else the first with a currency sign, else the first number."""
    text = (text or "")[:MAX_TEXT]
    found = list(find_money(text, locale=locale, currency=currency))
    if not found:
        return Money(Decimal(0), currency) if _FREE.fullmatch(text) else None
    signed = [money for money in found if money.sign]
    if not signed:
        return found[0]
    first = signed[0]
    if first is not found[0] and is_range(text, found[0], first):  # "26 to 50 €"
        return replace(found[0], currency=first.currency, sign=first.sign)
    return next((one for one in signed if one.amount and _NOW.search(text, 0, one.start)), first)


def is_range(text: str, low: Money, high: Money) -> bool:
    """Whether two amounts that were found in this text are the ends of a range."""
    return low.amount < high.amount and bool(_RANGE.fullmatch(text, low.end, high.start))


def parse_amount(
    text: str | None, *, locale: str | None = None, currency: str | None = None
) -> Decimal | None:
    """The amount in text that was written for people. It may be 0, and has no minus sign."""
    money = parse_money(text, locale=locale, currency=currency)
    return money.amount if money else None


def markup_amount(value: object, *, currency: str | None = None) -> Decimal | None:
    """The amount in markup or JSON, where a dot is the decimal point: "140.000" is 140.

    Shops also put text for people there ("1.299,00 €"), which is read as such.
    """
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        return None
    text = str(value).strip()
    if re.fullmatch(r"\d{1,14}(\.\d{1,30})?", text):
        return Decimal(text)
    if not isinstance(value, str) or re.match(r"-|[\d.]+[eE]", text.removesuffix("EUR")):
        return None
    return None if _MINUS.match(text) else parse_amount(text, currency=currency)


def negative_amount(value: object) -> Decimal | None:
    """The amount in markup or JSON if it is below zero, which `markup_amount` does not read."""
    if not isinstance(value, str | int | float | Decimal):
        return None
    minus = _MINUS.match(text := str(value).strip())
    amount = minus and markup_amount(minus[1] + text[minus.end() :])
    return -amount if amount else None


def in_minor_units(amount: Decimal, currency: str | None) -> Decimal:
    """An amount that a program worked out, such as 12.396694, rounded to the currency's unit.

    Shops do charge finer prices: three decimals for fuel, and four for parts that cost under 1.
    """
    if not 0 < amount < MAX_AMOUNT:
        return amount
    unit = get_currency_precision(currency) if currency else 2
    if amount == round(amount, unit):
        return min(amount, round(amount, unit), key=lambda same: len(str(same)))
    for places in range(unit, 5 if amount < 1 else 4):
        if abs(round(amount, places) - amount) < _FLOAT_NOISE:
            return round(amount, places)
    step = Decimal(10) ** -unit
    return amount.quantize(step if amount >= 10 * step else Decimal("0.0001"), ROUND_HALF_UP)


def rounded(amount: Decimal, currency: str | None) -> Decimal:
    """A converted amount to show, with its currency's decimals. All those of a small one matter."""
    step = Decimal(10) ** -get_currency_precision(currency or "")
    return amount.quantize(step, ROUND_HALF_UP) if amount >= 1 else amount


def _by_hints(place: str | None, currency: str | None) -> Settle:
    return lambda sign: currency_code(sign, locale=place, currency=currency) if sign else currency


def _in_coins(text: str, number: re.Match[str], place: str | None, settle: Settle) -> Money | None:
    """An amount such as "48¢", or "85p" where the money is pounds."""
    coins = _COINS.match(text, number.start())
    if not coins or text[: number.start()].endswith(("£", "$")):
        return None
    is_pence = coins[2] == "p"
    if is_pence and (settle(None) or home_currency(place)) != "GBP":
        return None
    code = "GBP" if is_pence else settle("$")
    return Money(Decimal(coins[1]) / 100, code, coins[2].strip(), *coins.span())


def _sign(word: str, place: str | None, settle: Settle) -> str | None:
    if is_sign(word, locale=place, currency=settle(None) if is_also_word(word) else None):
        return word
    return "$" if word.endswith("$") else None  # "Now$5"


def _code_beside(text: str, sign: str, start: int, end: int) -> str | None:
    named = _CODE_AFTER.match(text, end) or _CODE_BEFORE.search(text, max(start - 5, 0), start)
    return named[1].upper() if named and named[1].upper() in meanings(sign) else None


def _leads_next_number(text: str, after: re.Match[str]) -> bool:
    """In "Size 10 $49" the sign is the next number's. In "3,49 zł 1,75 zł" it is not."""
    following = _NUMBER.match(text, after.end() + text.startswith(" ", after.end()))
    return bool(following and not text[following.end() :].lstrip().startswith(after[1])) and (
        after[1] in "$£₹¥" or (after[0].startswith(" ") and text[after.end()].isdigit())
    )


def _amount(digits: str, locale: str | None, currency: str | None) -> Decimal | None:
    digits = digits.replace(" ", "").replace("'", "")
    *groups, last = re.split("[.,]", digits)
    if not (groups and _ends_in_decimals(digits, groups, last, locale, currency)):
        groups, last = [*groups, last], ""
    if any(len(group) not in (2, 3) for group in groups[1:]):  # India groups by two.
        return None
    amount = Decimal(f"{''.join(groups) or 0}.{last}")
    return amount if amount < MAX_AMOUNT else None


def _ends_in_decimals(
    digits: str, groups: list[str], last: str, locale: str | None, currency: str | None
) -> bool:
    if len(last) != 3:
        return True
    mark = digits[-4]
    if len(groups) > 1:
        return digits.count(mark) == 1
    if len(groups[0]) > 3 or not groups[0].strip("0"):
        return True
    if currency in _THREE_DECIMALS:
        return mark == "." or currency == "TND"
    # A locale speaks only for its own money: an English page still writes "Rp 150.000".
    return mark == _decimal_mark(locale) and currency in (None, home_currency(locale))


@lru_cache(maxsize=128)
def _decimal_mark(locale: str | None) -> str | None:
    try:
        return get_decimal_symbol(locale.replace("-", "_")) if locale else None
    except (ValueError, UnknownLocaleError):
        return None
