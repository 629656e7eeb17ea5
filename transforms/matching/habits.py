"""How two shops differ where they do sell the same thing, learned from their surest matches.

One shop may leave "natural" out of every title and charge a tenth more. Such a difference then
counts for little, while a word that neither shop ever leaves out counts for much.
"""

import numpy as np

from pricelake.transforms.matching.arrays import Array, Features, look_up, ranks
from pricelake.transforms.matching.assignment import Pairs
from pricelake.transforms.matching.features import both
from pricelake.transforms.matching.words import Words, compare

_MATCHES = (200, 5000)
_ALL_MATCHES = 100_000
_PRIOR_USES = 2
"""A word is taken to have been seen so often, and left out as often as the shop's others."""
_PRIOR_MATCHES = 4
_USUAL_OMISSION, _USUAL_SPREAD, _MAX_GAP = 0.2, 0.2, 0.7


def matches_read(shop_pairs: int) -> float:
    """How many are read for each pair of shops. It is fewer where there are many shops."""
    return float(np.clip(_ALL_MATCHES / max(shop_pairs, 1), *_MATCHES))


class Habits:
    def __init__(self, matches: Pairs, weight: Array) -> None:
        """The weight says how sure each match is. Of one that is given twice, the first counts."""
        keys, first = np.unique(matches.keys(), return_index=True)
        shops = matches[first].shops()
        most = matches_read(len(np.unique(shops)))
        read = ranks(shops, keys * 7919 % 10_007) < most
        matches, self._keys, self._weight = matches[first[read]], keys[read], weight[first[read]]
        sides = compare(matches.titles, matches.left, matches.right)
        self._omissions = [_Omissions(matches, side, self._weight) for side in sides]
        self._prices = _Prices(matches[self._weight > 0.5])

    def features(self, pairs: Pairs, sides: tuple[Words, Words]) -> Features:
        """A match is judged by the others alone, or it would vouch for itself."""
        own = look_up(self._keys, self._weight, pairs.keys())
        found = [o.features(pairs, s, own) for o, s in zip(self._omissions, sides, strict=True)]
        return both(*found) | self._prices.features(pairs)


class _Tally:
    """Sums of some values, by key."""

    def __init__(self, keys: Array, *values: Array) -> None:
        self._keys, place = np.unique(keys, return_inverse=True)
        self._sums = np.column_stack([np.bincount(place, v) for v in values]).astype(np.float32)

    def __getitem__(self, keys: Array) -> Array:
        return look_up(self._keys, self._sums, keys).T


class _Omissions:
    """How often one shop's titles lack each word of the other's."""

    def __init__(self, matches: Pairs, words: Words, weight: Array) -> None:
        kind, word = _keys(matches, words)
        uses = [weight[words.pair] * part for part in (1, words.lacking, words.missing)]
        self._of_kind = _Tally(kind, *(part * words.rarity for part in uses))
        self._of_word = _Tally(word, *uses)

    def features(self, pairs: Pairs, words: Words, own: Array) -> Features:
        kind, word = _keys(pairs, words)
        absent, own = np.stack([words.lacking, words.missing]), own[words.pair]
        of_kind, of_word = self._of_kind[kind], self._of_word[word]
        usual = (of_kind[1:] + _PRIOR_MATCHES * _USUAL_OMISSION) / (of_kind[0] + _PRIOR_MATCHES)
        omitted, uses = (of_word[1:] - own * absent).clip(0), (of_word[0] - own).clip(0)
        rate = ((omitted + _PRIOR_USES * usual) / (uses + _PRIOR_USES)).clip(1e-4, 1)
        surprise, exact_surprise = -np.log(rate) * absent
        telling = words.rarity * (1 - rate[0])
        unmatched = words.total(telling * words.lacking)
        return {
            "surprise": words.total(surprise),
            "top_surprise": words.largest(surprise),
            "exact_surprise": words.total(exact_surprise),
            "top_exact_surprise": words.largest(exact_surprise),
            "telling_unmatched": unmatched,
            "top_telling_unmatched": words.largest(telling * words.lacking),
            "telling_covered": 1 - unmatched / words.total(telling).clip(1e-6),
        }


class _Prices:
    """The usual ratio of two shops' prices, which takes in their currencies and taxes."""

    def __init__(self, matches: Pairs) -> None:
        keys, ratio = _log_ratios(matches)
        keys, ratio = keys[np.isfinite(ratio)], ratio[np.isfinite(ratio)]
        _, place, counts = np.unique(keys, return_inverse=True, return_counts=True)
        middle = ratio * (ranks(place, ratio) == counts[place] // 2)
        gaps = np.abs(ratio - np.bincount(place, middle)[place]).clip(max=_MAX_GAP)
        self._tally = _Tally(keys, np.ones(len(keys)), middle, gaps)

    def features(self, pairs: Pairs) -> Features:
        keys, ratio = _log_ratios(pairs)
        matches, median, gaps = self._tally[keys]
        currency = pairs.titles.currency
        unlearned = np.where(currency[pairs.left] == currency[pairs.right], 0, np.nan)
        gap = np.abs(ratio - np.where(matches > _PRIOR_MATCHES, median, unlearned))
        spread = (gaps + _PRIOR_MATCHES * _USUAL_SPREAD) / (matches + _PRIOR_MATCHES)
        return {"price_gap": gap, "price_gap_in_spreads": gap / (spread + 0.02)}


def _keys(pairs: Pairs, words: Words) -> tuple[Array, Array]:
    """For each word, the two shops with whether it is a number, and the two shops with itself."""
    shops, titles = pairs.shops()[words.pair], pairs.titles
    return shops * 2 + titles.is_number[words.word], shops * len(titles.vocabulary) + words.word


def _log_ratios(pairs: Pairs) -> tuple[Array, Array]:
    price, currency = pairs.titles.price, pairs.titles.currency
    keys = pairs.shops() << 20 | currency[pairs.left] << 10 | currency[pairs.right]
    return keys, np.log(price[pairs.left] / price[pairs.right])
