"""Chained Jevons and GEKS-Jevons indices, for each site and each of its categories.

Both rest on the Jevons index between two days: the mean change in log price of the items priced on
both. In a window's table of all pairs of days, an item's price adds to a few rectangles, so the
work goes with the changes of price. SQL would have to join each offer's days to themselves.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pricelake.core.formatting import sql_literal
from pricelake.transforms.workspace import Workspace

Array = NDArray[Any]

WINDOW = 60
"""GEKS compares this many days with each other. Longer series are spliced from half-overlaps."""

# Logs are counted in whole steps of this, so that they add up exactly, in any order.
_GRAIN = 2.0**-42
_RUNS_AT_ONCE = 100_000
_DIGESTS = pa.schema({"site": pa.string(), "digest": pa.uint64()})
_LEVELS = pa.schema(
    {
        **dict.fromkeys(("site", "category"), pa.string()),
        "day": pa.date32(),
        **dict.fromkeys(("chained", "geks"), pa.float64()),
        "offers": pa.int64(),
    }
)
# For the whole site, whose category is NULL, and for each category: the last day on which any price
# that began on a day was seen.
_STRETCHES = """
    SELECT category, list(first_day - DATE '1970-01-01'), list(seen_day - DATE '1970-01-01')
    FROM (
        SELECT category, first_day, max(seen_day) AS seen_day FROM site_runs WHERE site = {site}
        GROUP BY GROUPING SETS ((first_day), (category, first_day))
        HAVING category IS NOT NULL OR grouping(category) = 1
    )
    GROUP BY category"""
_RUNS = "SELECT category, item, log_price, first_day, last_close FROM site_runs WHERE site = {site}"


class Runs(NamedTuple):
    """An item has one log price from day number `start` until before `stop`.

    They are in the order of items and time.
    """

    item: Array
    log_price: Array
    start: Array
    stop: Array


class Series:
    """The index of a site or a category. Items add to it independently, so a few at a time."""

    def __init__(self, days: Array) -> None:
        self.days = days
        self._corners: dict[int, Array] = defaultdict(lambda: np.zeros((), np.int64))

    def add(self, item: Array, log_price: Array, first_day: Array, last_close: Array) -> None:
        start, stop = self.days.searchsorted(first_day), self.days.searchsorted(last_close, "right")
        runs = Runs(item, log_price, start, stop)
        for opens, closes in self._windows():
            self._corners[opens] = self._corners[opens] + _corners(runs, opens, closes)

    def levels(self) -> tuple[Array, Array, Array]:
        """The logs of both indices, and the count of items behind each day's link."""
        days, done = len(self.days), 0
        links, geks, offers = np.zeros(days), np.zeros(days), np.zeros(days, np.int64)
        for start, stop in self._windows():
            change, matched = _bilateral(self._corners.pop(start), stop - start)
            links[start + 1 : stop] = change.diagonal(1)
            offers[start + 1 : stop] = matched.diagonal(1)
            levels = _geks(change, matched > 0)
            if done:
                levels += np.mean(geks[start:done] - levels[: done - start])
            else:
                offers[0] = matched[0, 0]
            geks[done:stop], done = levels[done - start :], stop
        return links.cumsum(), geks, offers

    def _windows(self) -> Iterator[tuple[int, int]]:
        done = 0
        while done < len(self.days):
            start = max(done - WINDOW // 2, 0)
            yield start, (done := min(start + WINDOW, len(self.days)))


def index_levels(work: Workspace) -> None:
    """Fill `index_levels` for the `index_sites`, whose runs are not those of the base build."""
    work.load_base("index_digests", schema=_DIGESTS)
    work.run("sql/prices/index_sites")
    work.save("index_digests", "FROM index_digests ORDER BY site")
    for (site,) in list(work.rows("SELECT DISTINCT site FROM site_runs")):
        tables = []
        for category, series in _series(work, sql_literal(site)):
            size = len(series.days)
            names = [pa.repeat(pa.scalar(name, pa.string()), size) for name in (site, category)]
            tables.append(pa.table([*names, series.days, *series.levels()], schema=_LEVELS))
        work.db.register("site_levels", pa.concat_tables(tables).combine_chunks())
        work.db.execute("INSERT INTO index_levels FROM site_levels")
    work.db.execute("DROP TABLE site_runs")


def _series(work: Workspace, site: str) -> Iterator[tuple[str | None, Series]]:
    """Each of a site's series as soon as it has all its runs, so that few are held at once."""
    stretches = work.rows(_STRETCHES.format(site=site))
    series = {name: Series(_days_seen(*map(np.array, ends))) for name, *ends in stretches}
    last = None
    for runs in _whole_items(work.db.sql(_RUNS.format(site=site)).to_arrow_reader(_RUNS_AT_ONCE)):
        keys, logs, *dates = (column.to_numpy() for column in runs.columns[1:])
        columns = [np.cumsum(keys != np.roll(keys, 1)), np.round(logs / _GRAIN).astype(np.int64)]
        columns += [days.astype(np.int32) for days in dates]
        series[None].add(*columns)
        names = runs["category"].drop_null().to_numpy()  # Runs without one come last.
        opens = [0, *(np.flatnonzero(names[1:] != names[:-1]) + 1)] if len(names) else []
        for first, stop in pairwise([*opens, len(names)]):
            if last not in (None, names[first]):
                yield last, series.pop(last)
            series[last := names[first]].add(*(column[first:stop] for column in columns))
    yield from series.items()


def _whole_items(batches: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """The same runs, cut only between two items."""
    rest = batches.schema.empty_table()
    for batch in batches:
        if len(rest) and len(batch):
            items = batch["item"].to_numpy()
            others = np.flatnonzero(items != np.uint64(rest["item"][-1].as_py()))
            if len(others):
                yield pa.concat_tables([rest, pa.table(batch[: others[0]])])
                rest, batch = rest[:0], batch[others[0] :]
        rest = pa.concat_tables([rest, pa.table(batch)])
    yield rest


def _days_seen(first_day: Array, seen_day: Array) -> Array:
    """The days on which some price is known, and not merely carried forward."""
    days: Array = np.arange(first_day.min(), seen_day.max() + 1, dtype=np.int32)
    opened = np.sort(first_day).searchsorted(days, "right")
    return days[np.flatnonzero(opened > np.sort(seen_day).searchsorted(days))]


def _corners(runs: Runs, start: int, stop: int) -> Array:
    """The rectangles that these runs add to a window's tables, marked at their corners."""
    width = stop - start
    corners = np.zeros((2, (width + 1) ** 2), np.int64)
    inside = np.flatnonzero((runs.start < stop) & (runs.stop > start))
    if not len(inside):
        return corners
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

    # A sum may wrap around, and a difference is still right.
    logs = log_price[run]
    for row, column, sign in ((0, 0, 1), (0, 1, -1), (1, 0, -1), (1, 1, 1)):
        cell = rows[row] + columns[column]
        np.add.at(corners[0], cell, sign * logs)
        np.add.at(corners[1], cell, sign)
    return corners


def _bilateral(corners: Array, width: int) -> tuple[Array, Array]:
    """For each pair of days, the log Jevons index from one to the other, and its count of items."""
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
