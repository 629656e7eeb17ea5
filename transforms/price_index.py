"""Chained Jevons and GEKS-Jevons indices, for each site and each of its categories.

Both rest on the Jevons index between two days: the mean change in log price of the items priced on
both. Two matrix products give it for every pair of days in a window, which SQL could do only by
joining each offer's days to themselves.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from transforms.workspace import Workspace

Array = NDArray[Any]

WINDOW = 60
"""GEKS compares this many days with each other. Longer series are spliced from half-overlaps."""

_ITEMS_AT_ONCE = 20_000
# Logs are whole multiples of this, so that an item's steps add up exactly, in any order.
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
    """An item has one log price from day number `start` until before `stop`."""

    item: Array
    log_price: Array
    start: Array
    stop: Array


def index_levels(work: Workspace) -> pa.Table:
    """The log of both indices, by site, category and day."""
    work.run("sql/prices/index_runs")
    series = work.db.sql("FROM index_runs").to_arrow_table()
    tables = [_LEVELS.empty_table()]
    for site, category, listed in zip(*series.columns, strict=True):
        item, log_price, first_day, seen_day, last_close = (
            column.to_numpy(zero_copy_only=False) for column in listed.values.flatten()
        )
        days = _days_seen(first_day, seen_day)
        start, stop = days.searchsorted(first_day), days.searchsorted(last_close, "right")
        runs = Runs(item, np.round(log_price / _GRAIN) * _GRAIN, start, stop)
        names = [pa.repeat(name, len(days)) for name in (site, category)]
        tables.append(pa.table([*names, days, *_levels(runs, len(days))], schema=_LEVELS))
    return pa.concat_tables(tables).combine_chunks()


def _days_seen(first_day: Array, seen_day: Array) -> Array:
    """The days on which some price is known, and not merely carried forward."""
    days: Array = np.arange(first_day.min(), seen_day.max() + 1)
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
    items, rows = np.unique(runs.item[inside], return_inverse=True)
    sums, matched = np.zeros((width, width)), np.zeros((width, width))
    for first in range(0, len(items), _ITEMS_AT_ONCE):
        among = (rows >= first) & (rows < first + _ITEMS_AT_ONCE)
        row, run = rows[among] - first, inside[among]
        steps = np.zeros((2, row.max() + 1, width + 1))
        for sign, day in ((1, runs.start[run]), (-1, runs.stop[run])):
            cell = (row, (day - start).clip(0, width))
            np.add.at(steps[0], cell, sign)
            np.add.at(steps[1], cell, sign * runs.log_price[run])
        priced, log_price = steps[:, :, :width].cumsum(axis=2)
        # Not `@`: the threads of BLAS spin on a busy machine, and may add in another order.
        sums += np.einsum("is,it->st", priced, log_price)
        matched += np.einsum("is,it->st", priced, priced)
    return (sums - sums.T) / np.maximum(matched, 1), matched


def _geks(change: Array, comparable: Array) -> Array:
    """The levels that best fit all bilateral changes: GEKS, even if some days share no item."""
    # A faint link of no change between neighbours holds the level across a complete break.
    neighbours = np.eye(len(change), k=1) + np.eye(len(change), k=-1)
    weights = np.where(comparable, 1, 1e-7 * neighbours)
    laplacian = np.diag(weights.sum(axis=1)) - weights
    return np.append(0, np.linalg.solve(laplacian[1:, 1:], change.sum(axis=0)[1:]))
