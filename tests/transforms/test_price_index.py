"""The indices against their definitions, worked out the slow way."""

import random
from math import exp, log
from statistics import fmean

import pytest

from tests.batches import days_ago, land_clean

SERIES = (
    "SELECT value, geks, offers FROM price_index WHERE site = ? AND category IS NOT DISTINCT FROM ?"
)


def periods(count, seed):
    """Prices by item. Item 0 is always there, and the others come and go."""
    dice = random.Random(seed)
    return [
        {item: dice.choice([8, 9, 12]) for item in range(7) if not item or dice.random() < 0.7}
        for _ in range(count)
    ]


def jevons(before, after):
    return fmean(log(after[item] / before[item]) for item in before.keys() & after.keys())


def geks(window):
    return [fmean(jevons(window[0], via) + jevons(via, now) for via in window) for now in window]


def expected(prices, levels=None):
    rows, chained = [], 0
    for n, level in enumerate(levels or geks(prices)):
        before = prices[max(n - 1, 0)]
        chained += jevons(before, prices[n])
        matched = len(before.keys() & prices[n].keys())
        rows.append(pytest.approx((100 * exp(chained), 100 * exp(level), matched)))
    return rows


def land(home, site, prices, apart):
    rows = [
        {"name": f"{site} {item}", "price": price, "category": "Odd" if item % 2 else "Even"}
        | {"observed_at": days_ago((len(prices) - n) * apart)}
        for n, period in enumerate(prices)
        for item, price in period.items()
    ]
    land_clean(home, site, rows, kind="import", complete=False)


def test_the_indices_follow_their_definitions(home, built):
    monthly, long = periods(14, seed=1), periods(80, seed=2)
    land(home, "monthly", monthly, apart=30)
    land(home, "long", long, apart=10)
    land(home, "broken", [{0: 10}, {0: 11}, {1: 50}, {1: 25}], apart=30)
    for day, state in ((3, {}), (2, {"price": 1, "availability": "out_of_stock"}), (1, {})):
        rows = [{"name": "Mug", "price": 3} | state, {"name": "Pan", "price": 8 - day}]
        land_clean(home, "stock", rows, at=days_ago(day))
    query = built()

    assert query(SERIES, "monthly", None) == expected(monthly)
    even = [{item: p for item, p in period.items() if item % 2 == 0} for period in monthly]
    assert query(SERIES, "monthly", "Even") == expected(even)

    first, second = geks(long[:60]), geks(long[30:])
    shift = fmean(first[30:]) - fmean(second[:30])
    assert query(SERIES, "long", None) == expected(long, first + [n + shift for n in second[30:]])

    held = [(100, 100, 1), (110, 110, 1), (110, 110, 0), (55, 55, 1)]
    assert query(SERIES, "broken", None) == [pytest.approx(row, rel=1e-5) for row in held]
    assert [(v, n) for v, _, n in query(SERIES, "stock", None)] == [(100, 2), (120, 1), (140, 1)]
