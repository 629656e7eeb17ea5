"""`pricelake position`: where the own prices stand."""

from typing import TYPE_CHECKING

import click

import pricelake
from pricelake.cli import terminal
from pricelake.cli.options import commands
from pricelake.core.formatting import format_confidence
from pricelake.lake.home import Home

if TYPE_CHECKING:
    from pricelake.search.lookups import Row

_NAME_LENGTH = 36


@commands.command()
@click.option("--brand", help="Only your SKUs of this brand.")
@click.option("--category", help="Only your SKUs in this category.")
@click.option("--limit", default=20, type=click.IntRange(1), help="SKUs to show. Default: 20.")
def position(home: Home, brand: str | None, category: str | None, limit: int) -> None:
    """Show where your prices stand against your rivals', the highest index first."""
    print_position(home, brand, category, limit)


def print_position(
    home: Home, brand: str | None = None, category: str | None = None, limit: int = 20
) -> None:
    from pricelake.pricing.position import describe_gaps, read_position

    with pricelake.connect(home) as warehouse:
        summary, rows = read_position(warehouse, brand, category, limit)
        gaps = [] if brand or category else describe_gaps(warehouse)
    lines = list(map(_line, rows))
    filled = [name for name in lines[0] if any(line[name] is not None for line in lines)]
    terminal.print_table([{name: line[name] for name in filled} for line in lines])
    if more := summary["skus"] - len(rows):
        print(f"and {more:,} more: pricelake export price_position -o position.xlsx")
    print("\n\n".join([f"\n{_summarise(summary, rows)}", *gaps]))


def _line(row: "Row") -> dict[str, object]:
    name = " ".join(filter(None, (row["name"], row["variant"])))
    state = "sold out" if row["availability"] == "out_of_stock" else None
    return {
        "sku": row["sku"],
        "name": name if len(name) <= _NAME_LENGTH else f"{name[: _NAME_LENGTH - 1]}…",
        "price": row["price"],
        "landed": row["landed_price"] if row["shipping"] else None,
        "margin": None if row["margin"] is None else f"{row['margin']:.0%}",
        "rank": row["rank"] and f"{row['rank']} of {row['rival_count'] + 1}",
        "lowest": terminal.rounded(row["min_price"], row["currency"]),
        "at": row["cheapest_site"],
        "index": row["market_index"] and f"{row['market_index']:.0f}",
        "week": None if row["index_change"] is None else f"{round(row['index_change']):+}",
        "match": row["weakest_match"] and format_confidence(row["weakest_match"]),
        "note": row["reason"] or state or (None if row["rival_count"] else "no rival"),
    }


def _summarise(summary: "Row", rows: list["Row"]) -> str:
    text = "SKUs: {skus:,}. Compared with a rival: {compared:,}. Cheapest: {cheapest:,}."
    if summary["market_index"]:
        text += "\nYour index is {market_index:.1f}, where the rivals' median is 100."
    if summary["index_change"] is not None:
        text += " Against the same rivals, it moved {index_change:+z.1f} in a week."
    currencies = ", ".join(sorted({row["currency"] for row in rows if row["currency"]}))
    basis = f"\nAmounts are in {currencies} on your tax basis, and `lowest` is with shipping."
    return text.format_map(summary) + (basis if summary["compared"] else "")
