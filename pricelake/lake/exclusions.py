"""Prices that a user has excluded, or let back in. For each price the latest decision holds."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa

from pricelake.lake import journal
from pricelake.lake.schema import MONEY
from pricelake.lake.storage import Lake

FOLDER = "exclusions"
SCHEMA = pa.schema(
    {
        "offer_id": pa.int64(),
        "price": MONEY,
        "day": pa.date32(),
        "excluded": pa.bool_(),
        "decided_at": pa.timestamp("us"),
    }
)


def decide(lake: Lake, offer_id: int, price: Decimal, day: date | None, *, excluded: bool) -> None:
    """It covers every time so far that the offer took this price, or only the one around `day`."""
    row = {"offer_id": offer_id, "price": price, "day": day, "excluded": excluded}
    now = datetime.now(UTC).replace(tzinfo=None)
    journal.append(lake, FOLDER, [row | {"decided_at": now}], SCHEMA)


def is_excluded(lake: Lake, offer_ids: set[int], price: Decimal) -> bool:
    """On any day. The warehouse cannot tell, as it lacks what was decided with --no-build."""
    days: set[date | None] = set()
    for row in journal.read(lake, FOLDER):
        if row["offer_id"] in offer_ids and row["price"] == price:
            if row["excluded"]:
                days.add(row["day"])
            else:
                days = days - {row["day"]} if row["day"] else set()
    return bool(days)
