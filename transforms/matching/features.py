"""What the model sees of a pair alone. No feature depends on which offer comes first."""

from operator import contains

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.process import cpdist

from pricelake.transforms.matching.arrays import Array, Features
from pricelake.transforms.matching.titles import Titles
from pricelake.transforms.matching.words import Words

UNKNOWN = -1


def features(titles: Titles, a: Array, b: Array, words: tuple[Words, Words]) -> Features:
    one, other = words
    sides = _side(titles, one, a, b), _side(titles, other, b, a)
    lengths = np.sqrt(one.total(one.rarity**2) * other.total(other.rarity**2))
    found = {
        "words": one.total(one.rarity**2 * ~one.missing) / lengths.clip(1e-6),
        "words_shared": one.total(one.rarity * ~one.missing),
        "numbers_shared": one.total(one.rarity * ~one.missing * titles.is_number[one.word]),
        "ratio": cpdist(titles.joined[a], titles.joined[b], scorer=fuzz.ratio),
        "price_ratio": _price_ratio(titles, a, b),
    }
    found |= both(*sides) | trigram_features(titles, a, b) | _contents(titles, a, b)
    found["likeness"] = (found["words"] + found["trigrams"]) / 2
    return found | _model_numbers(titles, a, b)


def both(one: Features, other: Features) -> Features:
    """The lower and the higher of the two sides' values."""
    return {
        f"{name}_{end}": pick(one[name], other[name])
        for name in one
        for end, pick in (("min", np.minimum), ("max", np.maximum))
    }


def _price_ratio(titles: Titles, a: Array, b: Array) -> Array:
    prices = titles.price[a], titles.price[b]
    ratio = np.minimum(*prices) / np.maximum(*prices)
    return np.where(titles.currency[a] == titles.currency[b], ratio, np.nan)


def _side(titles: Titles, words: Words, own: Array, other: Array) -> Features:
    """What the other title lacks of this one. That is what tells a flavour from its sibling."""
    is_number = titles.is_number[words.word]
    weight, lacked = words.total(words.rarity), words.rarity * words.lacking
    numbers = words.total(words.rarity * is_number)
    # A word that the other shop never writes may be only this shop's way of putting it.
    is_known = titles.uses(titles.site[other][words.pair], words.word)
    return {
        "weight": weight,
        "covered": 1 - words.total(lacked) / weight.clip(1e-6),
        "covered_exactly": 1 - words.total(words.rarity * words.missing) / weight.clip(1e-6),
        "unmatched": words.total(lacked * ~is_number),
        "rarest_unmatched": words.largest(lacked * ~is_number),
        "known_unmatched": words.total(lacked * is_known * ~is_number),
        "rarest_known_unmatched": words.largest(lacked * is_known * ~is_number),
        "numbers_covered": np.where(
            numbers > 0, 1 - words.total(lacked * is_number) / numbers.clip(1e-6), UNKNOWN
        ),
        "numbers_unmatched": words.total(lacked * is_number),
        "brand": np.fromiter(map(contains, titles.joined[other], titles.brand[own]), np.float32),
    }


def trigram_features(titles: Titles, one: Array, other: Array) -> Features:
    a, b = titles.trigrams[one], titles.trigrams[other]
    shared, these, those = (
        np.asarray(part.sum(axis=1), np.float32) for part in (a * b, a.power(2), b.power(2))
    )
    return {
        "trigrams": shared / np.sqrt(these * those).clip(1e-6),
        "trigrams_covered": shared / np.minimum(these, those).clip(1e-6),
    }


def _contents(titles: Titles, a: Array, b: Array) -> Features:
    def ratio(values: Array) -> Array:
        return np.minimum(values[a], values[b]) / np.maximum(values[a], values[b])

    stated = np.isfinite(titles.amount)
    return {
        "contents_ratio": ratio(titles.amount),
        "each_contents_ratio": np.fmax(ratio(titles.each), ratio(titles.amount)),
        "pieces_contents_ratio": ratio(titles.pieces),
        "contents_stated": stated[a].astype(np.float32) + stated[b],
    }


def _model_numbers(titles: Titles, a: Array, b: Array) -> Features:
    codes = [[text.partition(" ")[0] for text in titles.codes[side]] for side in (a, b)]
    coded = [titles.codes[side] != "" for side in (a, b)]
    nearest = [
        np.where(known, cpdist(code, titles.joined[other], scorer=fuzz.partial_ratio), UNKNOWN)
        for known, code, other in zip(coded, codes, (b, a), strict=True)
    ]
    one, other = _shared_code(titles, a, b), _shared_code(titles, b, a)
    return both(*({"code_nearest": side} for side in nearest)) | {
        "code": np.maximum(one[0], other[0]),
        "rarest_code": titles.code_terms[a].minimum(titles.code_terms[b]).max(axis=1).toarray(),
        **both({"code_unmatched": one[1]}, {"code_unmatched": other[1]}),
        "code_ratio": np.where(coded[0] & coded[1], cpdist(*codes, scorer=fuzz.ratio), UNKNOWN),
    }


def _shared_code(titles: Titles, a: Array, b: Array) -> Array:
    """The lengths of a's longest model number that b has, and of the longest that it lacks."""
    found: list[int] = []
    for codes, text in zip(titles.codes[a], titles.joined[b], strict=True):
        shared = lacked = 0
        for code in codes.split():  # Longest first.
            if code in text:
                shared = shared or len(code)
            else:
                lacked = lacked or len(code)
        found += (shared, lacked)
    return np.array(found, np.float32).reshape(-1, 2).T
