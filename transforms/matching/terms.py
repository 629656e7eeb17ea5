"""How rare the terms of titles are among all offers. Hashing spares a vocabulary."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from pricelake.transforms.matching.arrays import Array

# A small catalogue says little about which words are rare, so it counts as part of a larger one.
_PRIOR_OFFERS = 500


class Terms:
    """Those of one column of `TOKENS`. Its size has a limit, however many offers there are."""

    def __init__(self, offers: int) -> None:
        self.offers = offers
        self.holders = np.zeros(min(max(offers * 64, 2**22), 2**24) - 1, np.int32)
        """How many offers have each term."""

    def read(self, hashes: pa.Array) -> tuple[Array, Array]:
        """All rows' terms, and where each row's begin and end."""
        hashes = hashes.cast(pa.large_binary())
        _, offsets, data = hashes.buffers()
        ends = np.frombuffer(offsets, np.int64)[hashes.offset : hashes.offset + len(hashes) + 1]
        numbers = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]].view(np.uint32)
        terms = numbers % np.uint32(len(self.holders))
        return terms.view(np.int32), ((ends - ends[0]) // 4).astype(np.int32)

    def count(self, terms: Array) -> None:
        np.add.at(self.holders, terms, np.int32(1))

    def tf_idf(self, terms: Array, ends: Array) -> csr_array:
        return tf_idf(terms, ends, self.holders, self.offers)


def tf_idf(terms: Array, ends: Array, holders: Array, offers: int) -> csr_array:
    """A row for each title, with each term's rarity from 0 to 1. It takes over the two arrays."""
    rarity = holders[terms].astype(np.float32)
    np.log(rarity, out=rarity)
    rarity /= -np.log(np.float32(offers + _PRIOR_OFFERS))
    rarity += 1
    matrix = csr_array((rarity, terms, ends), shape=(len(ends) - 1, len(holders)))
    matrix.sum_duplicates()
    return matrix
