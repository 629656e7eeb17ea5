"""How stale the scheduler leaves real pages, beside two peers: `python -m benchmarks.freshness`.

Every policy gets a page when it first appears, and then asks for a share of the known pages each
round. The first third of the rounds is left out: on the shop's products, it was tuned on.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from itertools import chain, islice
from typing import Any, Protocol

import numpy as np

from benchmarks import Row, print_table, read_jsonl
from pricelake.spiders.frontier.change_rates import DAY_SECONDS, Flags, Rates, Rows
from pricelake.spiders.frontier.history.edges import Edges
from pricelake.spiders.frontier.spending import best_first, worth

BUDGETS = (0.02, 0.1, 0.25)
CARDS_A_PAGE = 24
SOLD_OUT = 1


@dataclass
class History:
    """Pages in order of birth. A state is twice the edits so far, plus one while sold out."""

    round_days: float
    born: Rows
    shelf: Rows
    states: np.ndarray
    """By round and page."""


def history(pages: list[tuple[int, str, list[Any]]], year: int, years: int, hours: int) -> History:
    """`pages` have their first time, their shelf, and events of a time and a kind."""
    start, step = int(datetime(year, 1, 1, tzinfo=UTC).timestamp()), hours * 3600
    rounds = years * 365 * 24 // hours

    def round_of(time: int) -> int:
        return max(0, -((start - time) // step))

    pages = sorted((page for page in pages if round_of(page[0]) < rounds), key=lambda page: page[0])
    steps = np.zeros((rounds + 1, len(pages)), np.int16)
    for n, (_, _, events) in enumerate(pages):
        for time, kind in events:
            steps[min(round_of(time), rounds), n] += {"gone": 1, "back": -1}.get(kind, 2)
    born = np.array([round_of(page[0]) for page in pages])
    shelves = np.unique([page[1] for page in pages], return_inverse=True)[1]
    return History(step / DAY_SECONDS, born, shelves, steps[:rounds].cumsum(0, np.int16))


class Policy(Protocol):
    def choose(self, now: int, known: int, budget: int, copies: np.ndarray) -> Rows: ...
    def learn(self, now: int, seen: Rows, changed: Flags) -> None: ...


class RoundRobin:
    def __init__(self, past: History, share: float) -> None:
        self.due = past.born + 1 / share
        self.interval = np.full(len(past.born), 1 / share)

    def choose(self, now: int, known: int, budget: int, copies: np.ndarray) -> Rows:
        return np.argsort(self.due[:known], kind="stable")[:budget]

    def learn(self, now: int, seen: Rows, changed: Flags) -> None:
        self.due[seen] = now + self.interval[seen]


class Nutch(RoundRobin):
    """The most overdue first. An interval lies between a round and a year, as Nutch's does."""

    def __init__(self, past: History, share: float) -> None:
        super().__init__(past, share)
        self.longest = 365 / past.round_days

    def learn(self, now: int, seen: Rows, changed: Flags) -> None:
        interval = self.interval[seen] * np.where(changed, 0.8, 1.4)
        self.interval[seen] = interval.clip(1, self.longest)
        super().learn(now, seen, changed)


class Pricelake:
    """Calls what a budgeted crawl calls. With `listings`, each shelf also has pages of cards."""

    def __init__(self, past: History, share: float, *, listings: bool = False) -> None:
        self.past, self.count = past, len(past.born)
        self.listing = np.zeros(0, np.int64)
        if listings:
            place = np.zeros(self.count, np.int64)
            for shelf in np.unique(past.shelf):
                place[past.shelf == shelf] = np.arange((past.shelf == shelf).sum())
            page = past.shelf * self.count + place // CARDS_A_PAGE
            self.listing = self.count + np.unique(page, return_inverse=True)[1]
        self.size = self.listing.max(initial=self.count - 1) + 1
        self.rates = Rates(np.zeros(self.size, int), *np.zeros((len(fields(Rates)) - 1, self.size)))
        self.rates.asked_at[: self.count] = past.born * past.round_days

    def choose(self, now: int, known: int, budget: int, copies: np.ndarray) -> Rows:
        self.rates.cohort[: self.count] = 2 * self.past.shelf + (copies & SOLD_OUT)
        self.rates.missed[known:] = 0
        shown = np.argsort(self.listing[:known], kind="stable")
        priced = Edges(self.listing[shown], shown)
        weights = (np.arange(self.size) < known).astype(float)
        value = worth(self.rates, weights, now * self.past.round_days, budget)
        rows = np.fromiter(islice(best_first(value, priced), budget), np.int64)
        return np.union1d(rows[rows < self.count], shown[np.isin(priced.sources, rows)])

    def learn(self, now: int, seen: Rows, changed: Flags) -> None:
        asked, differs = np.zeros((2, self.size), bool)
        asked[seen], differs[seen] = True, changed
        self.rates.learn(asked, differs, np.full(self.size, now * self.past.round_days))


def stale_share(past: History, share: float, policy: Policy) -> float:
    """Of the known pages, after each round, the share whose copy differs from the page."""
    copies = past.states[past.born, np.arange(len(past.born))]
    stale = counted = 0
    for now, states in enumerate(past.states[1:], start=1):
        known = int(past.born.searchsorted(now, "right"))
        seen = policy.choose(now, known, max(1, round(share * known)), copies)
        policy.learn(now, seen, states[seen] != copies[seen])
        copies[seen] = states[seen]
        if now >= len(past.states) / 3:
            stale += int(np.count_nonzero(copies[:known] != states[:known]))
            counted += known
    return stale / counted


def report(title: str, past: History, *, listings: bool = False) -> Iterator[Row]:
    policies = {"Round-robin": RoundRobin, "Nutch": Nutch, "pricelake": Pricelake}
    for share in BUDGETS:
        row = {"Pages": f"{len(past.born):,} {title}", "Budget": f"{share:.0%}"}
        for name, policy in policies.items():
            row[name] = f"{stale_share(past, share, policy(past, share)):.3%}"
        row["With listings"] = ""
        if listings and share < 0.25:  # By then, every listing is read in every round.
            with_cards = stale_share(past, share, Pricelake(past, share, listings=True))
            row["With listings"] = f"{with_cards:.3%}"
        yield row


def rows(name: str) -> list[dict[str, Any]]:
    return read_jsonl(f"crawl/changes_{name}.jsonl.gz")


def edits(row: dict[str, Any]) -> list[tuple[int, str]]:
    return [(time, "edit") for time in row["changes"]]


def main() -> None:
    products = [(r["first_seen"], r["listing"], r["events"]) for r in rows("shop_products")]
    prices = [(at, shelf, [e for e in events if e[1] == "price"]) for at, shelf, events in products]
    # As in a crawl, listings are all of one cohort, and so are pages that have no category.
    listings = [(r["start"], "", edits(r)) for r in rows("shop_listings")]
    terms = [(r["first_seen"], "", edits(r)) for r in rows("terms_pages")]
    print_table(
        chain(
            report("products", history(products, 2025, 1, 4), listings=True),
            report("products, prices alone", history(prices, 2025, 1, 4)),
            report("listings", history(listings, 2025, 1, 4)),
            report("legal pages", history(terms, 2023, 3, 24)),
        )
    )


if __name__ == "__main__":
    main()
