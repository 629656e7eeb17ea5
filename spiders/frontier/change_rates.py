"""How often each page changes, learned from visits at uneven gaps. Times are in days."""

import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Rows = NDArray[np.int64]

DAY_SECONDS = 86_400
ASSUMED_DAYS = 30
"""A site that has shown nothing yet is taken to change a page once in this time."""
HALF_LIFE, RECENT_HALF_LIFE = 60, 3
COHORT_WEIGHT = 2
TOGETHERNESS = 0.5


def today() -> float:
    return time.time() / DAY_SECONDS


@dataclass
class Rates:
    """Each array has one entry a page."""

    cohort: Rows
    """Pages of one cohort tend to change alike, and at the same time."""
    asked_at: Floats
    missed: Floats
    """Crawls since then."""
    changes: Floats
    watched: Floats
    """The time in which those changes came. Both fade with age."""
    recent_changes: Floats
    recent_watched: Floats
    surge: Floats
    """The changes expected since `asked_at` beyond its rate, from what its cohort has shown."""

    def per_day(self) -> Floats:
        """Each estimate leans on a wider one: the last days, the page, its cohort, the site."""
        site = (self.changes.sum() + 1) / (self.watched.sum() + ASSUMED_DAYS)
        changes, watched = self._by_cohort(self.changes), self._by_cohort(self.watched)
        cohort = (changes + COHORT_WEIGHT) / (watched + COHORT_WEIGHT / site)
        page = (self.changes + 1) / (self.watched + 1 / cohort)
        rate: Floats = (self.recent_changes + 1) / (self.recent_watched + 1 / page)
        return rate

    def expected(self, days: Floats) -> Floats:
        """How many changes each page is thought to have had in the time that it went unseen."""
        return np.maximum(self.per_day() * days + self.surge, 0)

    def learn(self, asked: Flags, changed: Flags, at: Floats) -> None:
        """Take in one crawl. `at` is when it asked for each page, or else when it ended."""
        gap = np.maximum(at - self.asked_at, 0)
        usual = self.per_day() * gap
        expected = np.maximum(usual + self.surge, 0)
        foreseen = self._by_cohort(-np.expm1(-expected) * asked)
        surprise = (self._by_cohort(changed.astype(float)) + 1) / (foreseen + 1)
        self.surge = np.where(asked, 0, expected * surprise**TOGETHERNESS - usual)

        # A page that differs has changed at least once, and over a long gap more often.
        at_least = np.maximum(usual[asked], 1e-9)
        count = changed[asked] * at_least / -np.expm1(-at_least)
        for changes, watched, half_life in (
            (self.changes, self.watched, HALF_LIFE),
            (self.recent_changes, self.recent_watched, RECENT_HALF_LIFE),
        ):
            kept = 0.5 ** (gap[asked] / half_life)
            changes[asked] = changes[asked] * kept + count
            watched[asked] = watched[asked] * kept + gap[asked]
        self.asked_at = np.where(asked, at, self.asked_at)
        self.missed = np.where(asked, 0, self.missed + 1)

    def _by_cohort(self, values: Floats) -> Floats:
        """For each page, the sum over its cohort."""
        return np.bincount(self.cohort, values).astype(float)[self.cohort]
