"""The order in which requests buy the most freshness."""

import heapq
from collections.abc import Iterator

import numpy as np

from pricelake.spiders.frontier.change_rates import Flags, Floats, Rates
from pricelake.spiders.frontier.history.edges import Edges

PATIENCE_ROUNDS = 2
DATED_CHANGES = 3
"""What a sitemap's word that a page has changed counts for: a chance of 95%."""


def worth(
    rates: Rates, weights: Floats, now: float, budget: int, dated: Flags | None = None
) -> Floats:
    """The days of freshness that seeing each page now would buy, times its weight.

    That is much for a page that has probably changed and will then stay as it is (Azar et al.,
    2018). Alone it would give up on the fastest pages, so the longest unseen go first once
    taking all pages in turn would have come round twice. They get half of the budget at most.
    """
    expected = rates.expected(np.maximum(now - rates.asked_at, 0))
    if dated is not None:
        expected += DATED_CHANGES * dated
    stale = -np.expm1(-expected)
    value: Floats = weights * (stale - expected * (1 - stale)) / rates.per_day()

    patience = PATIENCE_ROUNDS * np.count_nonzero(weights) / budget
    starved = np.flatnonzero((rates.missed >= patience) & (weights > 0))
    first = starved[np.argsort(-rates.missed[starved], kind="stable")[: max(1, budget // 2)]]
    value[first] += value.sum() + 1
    return value


def best_first(value: Floats, priced: Edges) -> Iterator[int]:
    """Rows to ask for. A listing earns the value of the pages that it prices, and uses it up."""
    left = value.copy()
    gains = left + np.bincount(priced.sources, left[priced.targets], len(left))
    shelves = np.unique(priced.sources)
    queue = list(zip((-gains[shelves]).tolist(), shelves.tolist(), strict=True))
    heapq.heapify(queue)

    def listings_above(floor: float) -> Iterator[int]:
        while queue and -queue[0][0] >= floor:
            _, row = heapq.heappop(queue)
            shown = priced.of(row)
            gain = left[row] + left[shown].sum()
            # A gain only falls, so one that still leads is the best.
            if gain < floor or (queue and gain < -queue[0][0]):
                heapq.heappush(queue, (-gain, row))
            elif gain > 0:
                left[shown] = left[row] = 0
                yield row

    alone = value > 0
    alone[shelves] = False
    for row in np.flatnonzero(alone)[np.argsort(-value[alone], kind="stable")]:
        if queue and left[row]:
            yield from listings_above(left[row])
        if left[row]:
            left[row] = 0
            yield int(row)
    yield from listings_above(0)
