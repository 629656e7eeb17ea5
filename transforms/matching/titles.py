"""Offers' titles in the forms that are compared: words, model numbers and TF-IDF vectors."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[Any]

# A small catalogue says little about which words are rare, so it counts as part of a larger one.
_PRIOR_OFFERS = 500
_INSIDE_A_CODE = re.compile(r"(?<=\w)[-/.](?=\w)")
_PIECE = re.compile(r"\d+|[^\s\d!-*,-/:-@\[-`{-~]+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_WITH_DIGIT = re.compile(r"\b(?=\w*\d)\w{4,}")
_MEASURE = re.compile(
    r"\d{1,4}|\d+x\d+|\d+([kmgt]b|[kmg]?hz|[mc]m|ml|kg|oz|lbs?|in|inch|ft|mp|mah|rpm|bit|port|pack|[pwvg])"
)


class Titles:
    """Of a table with the columns site, title (in lower case), brand, price and currency."""

    def __init__(self, offers: pa.Table) -> None:
        self.site, self.currency = _numbered(offers["site"]), _numbered(offers["currency"])
        self.price: Array = offers["price"].to_numpy()
        brands = offers["brand"].to_pylist()
        self.brand = _texts("".join(_PIECE.findall(brand or "")[:1]) for brand in brands)
        self.title = _texts(offers["title"].to_pylist())
        self.spaced = _texts(" ".join(_PIECE.findall(title)) for title in self.title)
        self.joined = _texts(text.replace(" ", "") for text in self.spaced)
        self.codes = _texts(" ".join(model_numbers(title)) for title in self.title)

    def __len__(self) -> int:
        return len(self.title)

    def keys(self) -> csr_array:
        """What blocking looks up. Neighbours are joined, as shops differ on where spaces go."""

        def keys(row: int) -> list[str]:
            words, codes = self.spaced[row].split(), self.codes[row].split()
            return [*words, *map("".join, pairwise(words)), *codes, *(code[:6] for code in codes)]

        return _tf_idf(range(len(self)), keys)

    def words(self) -> csr_array:
        return _tf_idf(self.spaced, str.split)

    def trigrams(self) -> csr_array:
        return _tf_idf(self.joined, lambda text: (text[i : i + 3] for i in range(len(text) - 2)))

    def numbers(self) -> csr_array:
        return _tf_idf(self.title, lambda t: (n.removesuffix(".0") for n in _NUMBER.findall(t)))


def model_numbers(title: str) -> list[str]:
    """The words that look like one, without punctuation, longest first."""
    words = _WITH_DIGIT.findall(_INSIDE_A_CODE.sub("", title))
    return sorted({w for w in words if not _MEASURE.fullmatch(w)}, key=lambda w: (-len(w), w))


def _texts(texts: Iterable[str]) -> Array:
    return np.fromiter(texts, dtype=object)


def _numbered(column: pa.ChunkedArray) -> Array:
    return np.asarray(column.fill_null("").combine_chunks().dictionary_encode().indices, np.int64)


def _tf_idf(rows: Sequence[Any] | Array, terms: Callable[[Any], Iterable[str]]) -> csr_array:
    """A row for each title, with each term's rarity from 0 to 1. Hashing spares a vocabulary."""
    width = min(max(len(rows) * 1024, 2**18), 2**24) - 1
    hashes, ends = array("I"), array("i", [0])
    for row in rows:
        hashes.extend(map(crc32, map(str.encode, set(terms(row)))))
        ends.append(len(hashes))
    columns = (np.asarray(hashes) % width).view(np.int32)
    del hashes
    counts = np.zeros(width, np.float32)
    np.add.at(counts, columns, np.float32(1))
    total = np.float32(len(rows) + _PRIOR_OFFERS)
    rarity = np.log(total / counts.clip(1)) / np.log(total)
    matrix = csr_array((rarity[columns], columns, np.asarray(ends)), shape=(len(rows), width))
    matrix.sum_duplicates()
    return matrix
