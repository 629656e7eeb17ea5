"""Exchange rates in the lake. Each load adds a file. Of one pair and day, the latest holds."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import NamedTuple

import pyarrow as pa

from pricelake.lake import journal
from pricelake.lake.storage import Lake

FOLDER = "rates"
SCHEMA = pa.schema(
    {
        "day": pa.date32(),
        **dict.fromkeys(("base", "quote"), pa.string()),
        "rate": pa.float64(),
        "loaded_at": pa.timestamp("us"),
    }
)


class Pair(NamedTuple):
    """Its rate is what one unit of `base` was worth in `quote` on that day."""

    day: date
    base: str
    quote: str


def add(lake: Lake, rates: Mapping[Pair, float]) -> int:
    """Store the rates that are new or corrected, and return how many they are."""
    known = {}
    for row in journal.read(lake, FOLDER):
        known[Pair(row["day"], row["base"], row["quote"])] = row["rate"]
        known.pop(Pair(row["day"], row["quote"], row["base"]), None)
    now = datetime.now(UTC).replace(tzinfo=None)
    rows = [
        pair._asdict() | {"rate": rate, "loaded_at": now}
        for pair, rate in rates.items()
        if known.get(pair) != rate
    ]
    if rows:
        journal.append(lake, FOLDER, rows, SCHEMA)
    return len(rows)


def describe_gap(gap: Mapping[str, object]) -> str:
    """A row of the table missing_rates, for a person."""
    return (
        "No exchange rate from {currency} to {base_currency} on {days} days, {first_day} to "
        "{last_day}; fresh offers not converted: {offers}. Load rates with `pricelake rates FILE` "
        "or `pricelake rates ecb`."
    ).format_map(gap)
