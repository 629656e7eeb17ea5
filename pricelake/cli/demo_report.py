"""What the demo ends on: a price comparison, a trend, and what to try next."""

import shlex
import sys
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from shutil import which

import pricelake
from pricelake.cli.terminal import print_products, print_table
from pricelake.demo.history import DAYS
from pricelake.lake.home import Home

_QUERY = "wireles headphones"
_BARS = "▁▂▃▄▅▆▇█"
_DAILY_PRICES = """
    SELECT site, coalesce(closing_price, price) AS price FROM price_daily
    WHERE product_id = ? AND day >= (SELECT max(day) FROM price_daily) - ?::INTEGER
    ORDER BY site, day
"""


def print_report(home: Home) -> None:
    with pricelake.connect(home.path) as warehouse:
        products = warehouse.search(_QUERY, limit=2)
        rows = warehouse.sql(_DAILY_PRICES, [products[0].product_id, DAYS])
    by_site = defaultdict(list)
    for row in rows:
        by_site[row["site"]].append(row["price"])

    print(f'\nWhere is it cheapest? A search for "{_QUERY}", typo and all, in the made-up shops:\n')
    print_products(products)
    print(f"\nHow has it moved? {products[0].name}, over {DAYS} days of made-up history:\n")
    print_table([_trend(site, prices) for site, prices in by_site.items()])
    program = "pricelake" if which("pricelake") else Path(sys.executable).with_name("pricelake")
    here = shlex.join([str(program), "--home", str(home.path)])
    print(
        "\nTry next:\n\n"
        f"  {here} serve  # search, price charts and deals, in your browser\n"
        f"  {here} search 'robot vacum'\n"
        f"  {here} export product_trends --format csv\n"
        f"  {here} up  # these DAGs, shops and pages, in Airflow's UI\n"
        f"  {shlex.quote(str(program))} add https://your-shop.example/  # a real shop"
    )


def _trend(site: str, prices: list[Decimal]) -> dict[str, str]:
    low, high = min(prices), max(prices)
    step = (high - low) / (len(_BARS) - 1) or 1
    return {
        "site": site,
        "trend": "".join(_BARS[round((price - low) / step)] for price in prices[::3]),
        "low": f"{low:.2f}",
        "high": f"{high:.2f}",
        "now": f"{prices[-1]:.2f}",
        "change": f"{prices[-1] / prices[0] - 1:+.0%}",
    }
