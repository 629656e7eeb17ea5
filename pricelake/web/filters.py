"""Template filters: how the pages write amounts, times and shops' URLs."""

from calendar import month_abbr
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from babel.dates import format_timedelta
from babel.numbers import format_compact_decimal, format_currency
from jinja2 import Environment, pass_environment
from jinja2.filters import do_truncate

from pricelake.core import urls
from pricelake.core.doubt import without_teach_command
from pricelake.core.formatting import format_confidence

_MONTHS = list(month_abbr)


@lru_cache(10_000)
def money(amount: Decimal, currency: str | None) -> str:
    """With the currency's usual decimals, or more where they are not zeros."""
    exact = amount.normalize()
    return format_currency(exact, currency or "", locale="en", decimal_quantization=False)


def percent(share: float) -> str:
    """Without its sign, which the words or the arrow beside it give."""
    return f"{abs(share):.1%}" if abs(share) < 0.0995 else f"{abs(share):,.0%}"


def tick(level: Decimal) -> str:
    if level >= 10_000:
        return format_compact_decimal(level, fraction_digits=3, locale="en")
    return f"{level:,f}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@pass_environment
def dotted(templates: Environment, parts: list[str | None], longest: int = 10_000) -> str:
    """Those that are not empty, each cut to a length, with dots between them."""
    return " · ".join(do_truncate(templates, part, longest) for part in parts if part)


def day(when: date) -> str:
    year = "" if when.year == datetime.now(UTC).year else f" {when.year}"
    return f"{when.day} {_MONTHS[when.month]}{year}"


def days(first: date, last: date) -> str:
    return f"{day(first)} to {day(last)}" if last > first else day(first)


def ago(when: datetime) -> str:
    return _ago((datetime.now(UTC) - when) // timedelta(seconds=1))


@lru_cache(1000)
def _ago(seconds: int) -> str:
    if seconds < 60:
        return "just now"
    return format_timedelta(
        timedelta(seconds=-seconds), threshold=1.5, add_direction=True, locale="en"
    )


def http_url(text: str | None) -> str | None:
    """What a shop gave, if it is an http(s) URL. Nothing else may become a link."""
    return urls.absolute(text) if text else None


def reason(text: str) -> str:
    """Why a batch or a site is as it is, as a sentence."""
    return without_teach_command(text[:1].upper() + text[1:])


_OWN = (money, percent, tick, count, dotted, day, days, ago, http_url, reason)
FILTERS = {f.__name__: f for f in (*_OWN, format_confidence, without_teach_command)}
