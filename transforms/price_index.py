"""Chained Jevons and GEKS-Jevons indices, for each site and each of its categories.

Both rest on the Jevons index between two days: the mean change in log price of the items priced on
both. In a window's table of all pairs of days, an item's price adds to a few rectangles, so the
work goes with the changes of price. SQL would have to join each offer's days to themselves.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pricelake.transforms.workspace import Workspace

Array = NDArray[Any]

WINDOW = 60
"""GEKS compares this many days with each other. Longer series are spliced from half-overlaps."""

# Logs are counted in whole steps of this, so that they add up exactly, in any order.
_GRAIN = 2.0**-42
_LEVELS = pa.schema(
    {
        **dict.fromkeys(("site", "category"), pa.string()),
        "day": pa.date32(),
        **dict.fromkeys(("chained", "geks"), pa.float64()),
        "offers": pa.int64(),
    }
)


class Runs(NamedTuple):
    """An item has one log price from day number `start` until before `stop`.

    They are in the order of items and time.
    """

    item: Array
    log_price: Array
    start: Array
    stop: Array


def index_levels(work: Workspace) -> pa.Table:
    """The log of both indices, by site, category and day."""
    work.run("sql/prices/index_runs")
    query = "SELECT item, log_price, first_day, seen_day, last_close FROM index_runs"
    keys, logs, *dates = (column.to_numpy() for column in work.db.sql(query).to_arrow_table())
    items = np.cumsum(keys != np.roll(keys, 1))
    columns = [items, np.round(logs / _GRAIN).astype(np.int64)]
    columns += [days.astype(np.int32) for days in dates]
    tables = [_LEVELS.empty_table()]
    for site, category, first, last in work.db.sql("FROM index_series").fetchall():
        item, log_price, first_day, seen_day, last_close = (c[first : last + 1] for c in columns)
        days = _days_seen(first_day, seen_day)
        start, stop = days.searchsorted(first_day), days.searchsorted(last_close, "right")
        levels = _levels(Runs(item, log_price, start, stop), len(days))
        names = [pa.repeat(pa.scalar(name, pa.string()), len(days)) for name in (site, category)]
        tables.append(pa.table([*names, days, *levels], schema=_LEVELS))
    return pa.concat_tables(tables).combine_chunks()


def _days_seen(first_day: Array, seen_day: Array) -> Array:
    """The days on which some price is known, and not merely carried forward."""
    days: Array = np.arange(first_day.min(), seen_day.max() + 1, dtype=np.int32)
    opened = np.sort(first_day).searchsorted(days, "right")
    return days[np.flatnonzero(opened > np.sort(seen_day).searchsorted(days))]


def _levels(runs: Runs, days: int) -> tuple[Array, Array, Array]:
    links, geks, offers = np.zeros(days), np.zeros(days), np.zeros(days, np.int64)
    done = 0
    while done < days:
        start = max(done - WINDOW // 2, 0)
        stop = min(start + WINDOW, days)
        change, matched = _bilateral(runs, start, stop)
        links[start + 1 : stop], offers[start + 1 : stop] = change.diagonal(1), matched.diagonal(1)
        levels = _geks(change, matched > 0)
        if done:
            levels += np.mean(geks[start:done] - levels[: done - start])
        else:
            offers[0] = matched[0, 0]
        geks[done:stop], done = levels[done - start :], stop
    return links.cumsum(), geks, offers


def _bilateral(runs: Runs, start: int, stop: int) -> tuple[Array, Array]:
    """For each pair of days, the log Jevons index from one to the other, and its count of items."""
    width = stop - start
    inside = np.flatnonzero((runs.start < stop) & (runs.stop > start))
    item, log_price = runs.item[inside], runs.log_price[inside]
    opens = np.maximum(runs.start[inside] - start, 0)
    closes = np.minimum(runs.stop[inside] - start, width)

    # A period is an item's unbroken time with any price. It is paired with each of its runs.
    breaks = np.flatnonzero((item[1:] != item[:-1]) | (opens[1:] != closes[:-1]))
    first, last = np.append(0, breaks + 1), np.append(breaks, len(item) - 1)
    first_run = item.searchsorted(item[first])
    counts = item.searchsorted(item[first], "right") - first_run
    run = np.arange(counts.sum()) + np.repeat(first_run - counts.cumsum() + counts, counts)
    rows = [np.repeat(day * (width + 1), counts) for day in (opens[first], closes[last])]
    columns = opens[run], closes[run]

    # A rectangle is marked at its corners. A sum may wrap around, and a difference is still right.
    corners, logs = np.zeros((2, (width + 1) ** 2), np.int64), log_price[run]
    for row, column, sign in ((0, 0, 1), (0, 1, -1), (1, 0, -1), (1, 1, 1)):
        cell = rows[row] + columns[column]
        np.add.at(corners[0], cell, sign * logs)
        np.add.at(corners[1], cell, sign)
    sums, matched = corners.reshape(2, width + 1, -1)[:, :width, :width].cumsum(1).cumsum(2)
    return (sums - sums.T) * _GRAIN / np.maximum(matched, 1), matched


def _geks(change: Array, comparable: Array) -> Array:
    """The levels that best fit all bilateral changes: GEKS, even if some days share no item."""
    if comparable.all():
        means: Array = change.mean(axis=0)
        return means - means[:1]
    # A faint link of no change between neighbours holds the level across a complete break.
    neighbours = np.eye(len(change), k=1) + np.eye(len(change), k=-1)
    weights = np.where(comparable, 1, 1e-7 * neighbours)
    laplacian = np.diag(weights.sum(axis=1)) - weights
    return np.append(0, np.linalg.solve(laplacian[1:, 1:], change.sum(axis=0)[1:]))
