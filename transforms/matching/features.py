"""What the model sees of a pair. No feature depends on which offer comes first."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array

from pricelake.transforms.matching.blocking import ranks
from pricelake.transforms.matching.titles import Array, Titles
from pricelake.transforms.matching.vetoes import conflict, traits

Features = dict[str, Array]
UNKNOWN = -1
_CHUNK = 50_000
_ALIKE, _NEAR = 0.4, 0.15


def features(titles: Titles, left: Array, right: Array) -> Iterator[tuple[slice, Features]]:
    """The pairs' features, a run of pairs at a time."""
    runs = [slice(start, start + _CHUNK) for start in range(0, len(left), _CHUNK)]
    trigrams, words = titles.trigrams(), titles.words()
    alike = {
        name: np.concatenate([_cosine(vectors[left[run]], vectors[right[run]]) for run in runs])
        for name, vectors in (("trigrams", trigrams), ("words", words))
    }
    del trigrams
    alike["likeness"] = (alike["trigrams"] + alike["words"]) / 2
    alike["code"] = np.concatenate([_shared_code(titles, left[run], right[run]) for run in runs])
    overall = alike["likeness"] + alike["code"].clip(0, 8) / 24
    vetoed = _vetoed_rivals(titles, left, right, overall)
    ranked = {"trigrams": alike["trigrams"], "likeness": alike["likeness"], "overall": overall}
    for name, values in ranked.items():
        # "Phone 9 Pro" cannot be the "Phone 9", so it must not take the lead from the one that is.
        among_all = leads(titles, left, right, values)
        among_possible = leads(titles, left, right, np.where(vetoed, 0, values))
        alike |= _both(f"{name}_lead", *np.where(vetoed, among_all, among_possible))
    numbers = titles.numbers()
    for run in runs:
        a, b = left[run], right[run]
        found = {name: values[run] for name, values in alike.items()}
        found |= _overlap("words", words[a], words[b]) | _overlap("numbers", numbers[a], numbers[b])
        found |= _spelling(titles, a, b)
        found |= _both("brand", _has_brand(titles, a, b), _has_brand(titles, b, a))
        yield run, found | {"price_ratio": _price_ratio(titles, a, b)}


def leads(titles: Titles, left: Array, right: Array, values: Array) -> list[Array]:
    """For each side, how far the pair is ahead of that offer's best rival at the other's site."""
    offers = np.concatenate([left, right]) * (titles.site.max() + 1)
    groups = np.unique(offers + titles.site[np.concatenate([right, left])], return_inverse=True)[1]
    values = np.tile(values, 2)
    place = ranks(groups, values)
    first, second = np.zeros((2, groups.max() + 1), np.float32)
    first[groups[place == 0]], second[groups[place == 1]] = values[place == 0], values[place == 1]
    return np.split(values - np.where(place == 0, second[groups], first[groups]), 2)


def _vetoed_rivals(titles: Titles, left: Array, right: Array, values: Array) -> Array:
    """Whether a pair's titles conflict. Only pairs in or near the lead are worth the asking."""
    read = lru_cache(_CHUNK)(lambda title: traits(title, None, None, None, None))
    lead = np.maximum(*leads(titles, left, right, values))
    near = np.flatnonzero((values > _ALIKE) & (lead > -_NEAR))
    vetoed = np.zeros(len(left), bool)
    pairs = zip(titles.title[left[near]], titles.title[right[near]], strict=True)
    vetoed[near] = [bool(conflict(read(a), read(b))) for a, b in pairs]
    return vetoed


def _both(name: str, one: Array, other: Array) -> Features:
    return {f"{name}_min": np.minimum(one, other), f"{name}_max": np.maximum(one, other)}


def _cosine(a: csr_array, b: csr_array) -> Array:
    lengths = np.sqrt(a.power(2).sum(axis=1) * b.power(2).sum(axis=1))
    return np.asarray((a * b).sum(axis=1) / lengths.clip(1e-6), np.float32)


def _overlap(name: str, a: csr_array, b: csr_array) -> Features:
    """How much of each title the other has, and how rare the terms are that it lacks."""
    shared = a.minimum(b)
    weight = shared.sum(axis=1)
    totals, unmatched = [a.sum(axis=1), b.sum(axis=1)], [a - shared, b - shared]
    covered = [np.where(total > 0, weight / total.clip(1e-6), UNKNOWN) for total in totals]
    return (
        {f"{name}_shared": weight}
        | _both(f"{name}_covered", *covered)
        | _both(f"{name}_unmatched", *(total - weight for total in totals))
        | _both(f"{name}_rarest_unmatched", *(rest.max(axis=1).toarray() for rest in unmatched))
    )


def _shared_code(titles: Titles, a: Array, b: Array) -> Array:
    """The length of the longest model number of either title that the other has."""

    def found(these: Array, those: Array) -> list[int]:
        return [
            next((len(code) for code in codes.split() if code in text), 0) if codes else UNKNOWN
            for codes, text in zip(titles.codes[these], titles.joined[those], strict=True)
        ]

    return np.maximum(found(a, b), found(b, a), dtype=np.float32)


def _spelling(titles: Titles, a: Array, b: Array) -> Features:
    codes = [[text.partition(" ")[0] for text in titles.codes[side]] for side in (a, b)]
    coded = [titles.codes[side] != "" for side in (a, b)]
    nearest = [
        np.where(known, cpdist(code, titles.joined[other], scorer=fuzz.partial_ratio), UNKNOWN)
        for known, code, other in zip(coded, codes, (b, a), strict=True)
    ]
    return _both("code_nearest", *nearest) | {
        "code_ratio": np.where(coded[0] & coded[1], cpdist(*codes, scorer=fuzz.ratio), UNKNOWN),
        "token_set": cpdist(titles.spaced[a], titles.spaced[b], scorer=fuzz.token_set_ratio),
        "ratio": cpdist(titles.joined[a], titles.joined[b], scorer=fuzz.ratio),
    }


def _has_brand(titles: Titles, a: Array, b: Array) -> Array:
    """Whether b names a's brand. Where none is given, a title most often begins with it."""
    rows = zip(titles.brand[a], titles.spaced[a], titles.joined[b], strict=True)
    return np.array([(brand or own.partition(" ")[0]) in other for brand, own, other in rows], "f4")


def _price_ratio(titles: Titles, a: Array, b: Array) -> Array:
    prices = titles.price[a], titles.price[b]
    ratio = np.minimum(*prices) / np.maximum(*prices)
    return np.where((titles.currency[a] == titles.currency[b]) & (ratio > 0), ratio, np.nan)
