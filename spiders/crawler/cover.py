"""The listings that show the known products in the fewest requests: a greedy weighted set cover."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from spiders.crawler.memory import Listing


@dataclass(frozen=True)
class Chain:
    """A listing's first page and those that follow. Items shift, so it is read whole or not."""

    url: str
    pages: int
    items: frozenset[str]


def cover(listings: Mapping[str, Listing], starts: Iterable[str]) -> list[Chain]:
    """The chains to read. Those that begin at the keys `starts` are read anyway."""
    given = [_chain(listings, key) for key in starts if key in listings]
    later = {key for listing in listings.values() for key in listing.next_keys}
    chains = [_chain(listings, key) for key in listings if key not in later]
    shown = Counter(item for chain in given for item in chain.items)
    queue = [(-len(chain.items) / chain.pages, n) for n, chain in enumerate(chains)]
    heapq.heapify(queue)
    chosen = []
    while queue:
        promised, n = heapq.heappop(queue)
        chain = chains[n]
        gain = sum(item not in shown for item in chain.items) / chain.pages
        if gain < -promised:  # A gain only falls, so one that still stands is the best.
            heapq.heappush(queue, (-gain, n))
        elif gain >= 1:  # Below that, the products' own pages are cheaper.
            chosen.append(chain)
            shown.update(chain.items)
    # A long chain that was chosen late may have made the short ones before it needless.
    for chain in list(chosen):
        if sum(shown[item] == 1 for item in chain.items) < chain.pages:
            chosen.remove(chain)
            shown.subtract(chain.items)
    return given + chosen


def _chain(listings: Mapping[str, Listing], first: str) -> Chain:
    keys, ahead = set(), [first]
    while ahead:
        if (key := ahead.pop()) in listings and key not in keys:
            keys.add(key)
            ahead += listings[key].next_keys
    items = frozenset(item for key in keys for item in listings[key].items)
    return Chain(listings[first].url, len(keys), items)
