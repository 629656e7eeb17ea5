"""The listings that show the known products in the fewest requests: a greedy weighted set cover."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pricelake.spiders.frontier.change_rates import Rows
from pricelake.spiders.frontier.history.edges import Edges


@dataclass(frozen=True, eq=False, slots=True)
class Chain:
    """A listing's first page and those that follow. Items shift, so it is read whole or not."""

    first: int
    pages: int
    items: Rows


def select_listings(shown: Edges, onward: Edges, starts: Iterable[int]) -> list[int]:
    """The rows of the chains' first pages. Those that begin at `starts` are read anyway."""
    given = [_chain(shown, onward, row) for row in starts]
    firsts = np.setdiff1d(np.union1d(shown.sources, onward.sources), onward.targets)
    chains = [_chain(shown, onward, int(row)) for row in firsts]
    times = np.zeros(shown.targets.max(initial=0) + 1, np.int64)
    for chain in given:
        times[chain.items] += 1
    queue = [(-len(chain.items) / chain.pages, n) for n, chain in enumerate(chains)]
    heapq.heapify(queue)
    chosen = []
    while queue:
        promised, n = heapq.heappop(queue)
        chain = chains[n]
        gain = int(np.count_nonzero(times[chain.items] == 0)) / chain.pages
        if gain < -promised:  # A gain only falls, so one that still stands is the best.
            heapq.heappush(queue, (-gain, n))
        elif gain >= 1:  # Below that, the products' own pages are cheaper.
            chosen.append(chain)
            times[chain.items] += 1
    # A long chain that was chosen late may have made the short ones before it needless.
    needed = []
    for chain in chosen:
        if np.count_nonzero(times[chain.items] == 1) < chain.pages:
            times[chain.items] -= 1
        else:
            needed.append(chain.first)
    return needed


def _chain(shown: Edges, onward: Edges, first: int) -> Chain:
    rows, ahead = set(), [first]
    while ahead:
        if (row := ahead.pop()) not in rows:
            rows.add(row)
            ahead += onward.of(row).tolist()
    return Chain(first, len(rows), np.unique(np.concatenate([shown.of(row) for row in rows])))
