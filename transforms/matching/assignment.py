"""From a pair's own odds to its probability. An offer is at most one of another shop's items."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, logit

from pricelake.transforms.matching.arrays import Array, Features, numbered
from pricelake.transforms.matching.clusters import DOUBTFUL
from pricelake.transforms.matching.titles import Titles

HOPELESS = -8.0
"""The log odds that stand for no candidate at all."""
_NO_MATCH = -3.0
"""That an offer has no partner is a rival too, or a lone candidate would lead however poor."""
_CLEAR_LEAD = 4
_ROUNDS = 4
_PRIOR_OFFERS, _PRIOR_PARTNERED = 10, 3
"""Counted in with a shop's own, so that a few offers say little about the overlap."""
_OVERLAP = (0.1, 0.97)
_WEIGHT_OF_SMALL = 0.35
"""In a small overlap, most offers without a partner have no plausible candidate either."""


class Pairs:
    """Pairs of rows from two sites. `left` has the lower site, so two shops have one order."""

    def __init__(self, titles: Titles, one: Array, other: Array) -> None:
        self.titles, swap = titles, titles.site[one] > titles.site[other]
        self.left = np.where(swap, other, one).astype(np.int32)
        self.right = np.where(swap, one, other).astype(np.int32)

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, which: Array | slice) -> "Pairs":
        return Pairs(self.titles, self.left[which], self.right[which])

    def keys(self) -> Array:
        return self.left.astype(np.int64) * len(self.titles) + self.right

    def shops(self) -> Array:
        """A number for each one's two sites."""
        site = self.titles.site
        return np.asarray(site[self.left] * self.titles.sites + site[self.right])


class Assignment:
    """The candidates of one offer at one shop are rivals."""

    def __init__(self, pairs: Pairs) -> None:
        shelf, sides = pairs.titles.shelf, (pairs.left, pairs.right)
        has_size = np.isfinite(pairs.titles.amount)
        self.is_packed = has_size[pairs.left] | has_size[pairs.right]
        """Whether it is sold by weight or volume, as groceries are."""
        self._rivals = [
            numbered(own.astype(np.int64) * (shelf.max() + 1) + shelf[other])
            for own, other in (sides, sides[::-1])
        ]

    def leads(self, values: Array, least: float = HOPELESS) -> list[Array]:
        """For each side, how far the pair is ahead of its best rival, and of `least`."""
        found = []
        for group in self._rivals:
            best, second = np.full((2, group.max(initial=0) + 1), least, np.float32)
            np.maximum.at(best, group, values)
            leader = np.zeros(len(best), np.intp)
            at = np.flatnonzero(values >= best[group])
            leader[group[at]] = at
            is_best = (leader[group] == np.arange(len(group))) & (values >= best[group])
            np.maximum.at(second, group, np.where(is_best, np.float32(least), values))
            found.append(values - np.where(is_best, second[group], best[group]))
        return found

    def contested(self, log_odds: Array) -> Array:
        """Whether each pair has a rival that is not far behind it."""
        return np.asarray(np.minimum(*self.leads(log_odds)) < _CLEAR_LEAD)

    def compete(self, log_odds: Array) -> Array:
        """Each pair's log odds once its rivals are allowed for, by belief propagation.

        A rival counts for little if it has a better partner elsewhere.
        """
        odds = np.exp(log_odds.clip(-20, 20), dtype=np.float64)
        free = [np.ones(len(odds)), np.ones(len(odds))]
        for _ in range(_ROUNDS):
            for side, group in enumerate(self._rivals):
                claim = odds * free[1 - side]
                free[side] = 1 / (1 + (np.bincount(group, claim)[group] - claim).clip(0))
        return np.asarray(np.log(odds * free[0] * free[1]), np.float32)

    def standing(self, log_odds: Array, barred: Array) -> Features:
        """A barred pair takes nothing from its rivals: "Phone 9 Pro" cannot be the "Phone 9"."""

        def among(odds: Array) -> Features:
            leads = np.tanh(np.divide(self.leads(odds, _NO_MATCH), 2))
            return {
                "odds": self.compete(odds + 1),
                "lead": leads.min(axis=0),
                "larger_lead": leads.max(axis=0),
                "packed": self.is_packed,
            }

        possible = among(np.where(barred, np.float32(2 * HOPELESS), log_odds))
        if not barred.any():
            return possible
        return {n: np.where(barred, v, possible[n]) for n, v in among(log_odds).items()}

    def share(self, log_odds: Array, barred: Array) -> Array:
        """Probabilities, of which one offer's at one shop add up to less than 1."""
        odds = np.exp(log_odds.clip(-20, 20), dtype=np.float64)
        claims = odds * ~barred
        rivals = np.maximum(*(np.bincount(group, claims)[group] for group in self._rivals)) - claims
        return np.asarray(odds / (1 + odds + rivals.clip(0)), np.float32)


def weigh(weights: Mapping[str, float], values: Features) -> Array:
    return np.asarray(weights["base"] + sum(weights[name] * values[name] for name in values))


def overlap(
    weights: Mapping[str, float],
    pairs: Pairs,
    standing: Features,
    counts: Array,
    smaller: Array,
    before: Array,
) -> Array:
    """For each pair, the log odds that an offer of the smaller shop is sold by the other at all.

    Between shops with one range an offer's best candidate is nearly always right, and between
    others seldom, so no one threshold suits both. The overlap needs no labels: it and the likely
    pairs are worked out from each other in turn. Each pair comes with the size of its smaller shop,
    and with the number of pairs that its shops had `before`.
    """
    place, odds, found = numbered(pairs.shops()), weigh(weights, standing), np.zeros(len(pairs))
    for _ in range(_ROUNDS):
        likely = counts & (expit(odds + found) >= DOUBTFUL)
        partnered = before + np.bincount(place, likely & (standing["lead"] > 0))[place]
        share = (partnered + _PRIOR_PARTNERED) / (smaller + _PRIOR_OFFERS)
        found = logit(share.clip(*_OVERLAP))
        found -= (1 - _WEIGHT_OF_SMALL) * (found - 1).clip(max=0)
    return np.asarray(found, np.float32)
