"""Cells that hold a date or a time. One with no time zone is in UTC."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache

from babel.dates import get_date_format, get_month_names
from dateutil import parser

MAX_LENGTH = 60
EARLIEST_YEAR = 1900
DAY_FIRST, MONTH_FIRST = "day first", "month first"

_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./ -]) ?(\d\d?)\2 ?(?=\d\d)")


def date_order(locale: str) -> str:
    pattern = get_date_format("short", locale).pattern
    return DAY_FIRST if pattern.find("d") < pattern.find("M") else MONTH_FIRST


def meanings(cell: object, locale: str | None) -> dict[str, datetime]:
    """The cell's time by order of day and month, for each order in which it is a date."""
    text = cell.isoformat() if isinstance(cell, date) else str(cell).strip()
    return _written(text, locale) if len(text) <= MAX_LENGTH else {}


def in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


@lru_cache(maxsize=1 << 14)
def _written(text: str, locale: str | None) -> dict[str, datetime]:
    if locale and get_date_format("short", locale).pattern.startswith("y"):
        text = re.sub(r"^(?=\d\d[./-]\d\d?[./-]\d\d?\b)", "20", text)
    spellings = dict.fromkeys((DAY_FIRST, MONTH_FIRST), text)
    if _DAY_AND_MONTH.search(text):
        # Told the month by name, the parser cannot swap the two to make a date fit.
        spellings[DAY_FIRST] = _DAY_AND_MONTH.sub(lambda m: f"{m[1]} {_month(m[3])} ", text)
        spellings[MONTH_FIRST] = _DAY_AND_MONTH.sub(lambda m: f"{m[3]} {_month(m[1])} ", text)
    found = {}
    for order, spelling in spellings.items():
        with suppress(ValueError, OverflowError):
            if (time := in_utc(_parse(spelling, locale))).year >= EARLIEST_YEAR:
                found[order] = time
    return found


def _month(number: str) -> str:
    return str(get_month_names("wide", locale="en").get(int(number), "no month"))


def _parse(text: str, locale: str | None) -> datetime:
    if re.fullmatch(r"[2-7]\d{4}([.,]\d+)?", text):  # A spreadsheet's count of days.
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if re.fullmatch(r"1\d{9}(\.\d+)?", text):
        return datetime.fromtimestamp(float(text), UTC)
    if re.fullmatch(r"1\d{12}", text):
        return datetime.fromtimestamp(int(text) / 1000, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    months = _months_in_english(locale or "en")
    text = re.sub(r"[^\W\d_]+\.?", lambda w: months.get(w[0].lower().strip("."), w[0]), text)
    # People mean "GMT+2" as two hours ahead, and the parser would take it as POSIX does.
    text = re.sub(r"(GMT|UTC)(?=[+-]\d)", "", text)
    # The parser fills what is missing from a default. With two defaults, that shows.
    first, second = (
        parser.parse(text, default=datetime(year, day, day, tzinfo=UTC), tzinfos=_offset)
        for year, day in ((2000, 1), (2004, 3))
    )
    if first != second:
        raise ValueError("the day, the month or the year is missing")
    return first


def _offset(zone: str | None, seconds: int | None) -> int:
    if zone and seconds is None:
        raise ValueError(f"{zone} names more than one time zone")
    return seconds or 0


@cache
def _months_in_english(locale: str) -> dict[str, str]:
    return {"de": ""} | {  # "2 de marzo de 2024"
        name.lower().strip("."): f" {_month(str(number))} "
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=locale).items()
    }
