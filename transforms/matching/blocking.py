"""Blocking: the few pairs worth scoring, found at a bounded cost for each offer."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, vstack

from pricelake.transforms.matching.arrays import Array, ranks
from pricelake.transforms.matching.terms import Terms

POSTINGS = (400, 3000)
"""An offer looks up its keys, rarest first, until they have led to so many offers. It is more in a
small warehouse, which can afford it."""
PER_SITE = 6
PER_OFFER = 40
CANDIDATES = pa.schema({"offer_id": pa.int64(), "other_id": pa.int64(), "shared": pa.float32()})
_SHARE_OF_BEST = 0.3
_ALL_POSTINGS = 40_000_000
_CHUNK = 2_000


class Keyed(NamedTuple):
    """Some offers, with their keys as `Terms.read` gives them."""

    offer_id: Array
    site: Array
    keys: Array
    ends: Array

    @classmethod
    def of(cls, rows: pa.RecordBatch, terms: Terms) -> "Keyed":
        ids, sites = rows["offer_id"].to_numpy(), rows["site_number"].to_numpy()
        return cls(ids, sites, *terms.read(rows["keys"]))


def candidates(asking: Keyed, everyone: Iterable[Keyed], terms: Terms) -> pa.Table:
    """For each asking offer, those of other sites with which it shares the most rare keys."""
    keys = _rarest(terms.tf_idf(asking.keys, asking.ends), terms)
    ids, sites, index = _index(keys, everyone, terms)

    def chunks() -> Iterator[pa.RecordBatch]:
        for start in range(0, keys.shape[0], _CHUNK):
            hits = (keys[start : start + _CHUNK] @ index).tocoo()
            shared = hits.data * (asking.site[start + hits.row] != sites[hits.col])
            best = np.zeros(_CHUNK, np.float32)
            np.maximum.at(best, hits.row, shared)
            near = shared > _SHARE_OF_BEST * best[hits.row]
            row, other, shared = hits.row[near].astype(np.int64), hits.col[near], shared[near]
            place = ranks(row << 32 | sites[other], shared)
            top = place < PER_SITE
            row, other, shared = row[top], other[top], shared[top]
            # Every site's best comes before any site's second.
            top = ranks(row, shared - 1000.0 * place[top]) < PER_OFFER
            found = [asking.offer_id[start + row[top]], ids[other[top]], shared[top]]
            yield pa.record_batch(found, CANDIDATES)

    return pa.Table.from_batches(chunks(), CANDIDATES)


def _rarest(keys: csr_array, terms: Terms) -> csr_array:
    each, holders = keys.tocoo(), terms.holders
    order = np.lexsort((holders[each.col], each.row))
    row, column, weight = each.row[order], each.col[order], each.data[order]
    cost = holders[column] - 1
    spent = np.cumsum(cost)
    budget = np.clip(_ALL_POSTINGS / terms.offers, *POSTINGS)
    kept = spent - (spent - cost)[keys.indptr[row]] <= budget
    return csr_array((weight[kept], (row[kept], column[kept])), shape=keys.shape)


def _index(
    asked: csr_array, everyone: Iterable[Keyed], terms: Terms
) -> tuple[Array, Array, csr_array]:
    """The ids and sites of the offers that have any key that is asked for, and each key's offers.

    They are in the order of their ids, which settles ties.
    """
    is_asked = np.zeros(len(terms.holders), bool)
    is_asked[asked.indices] = True
    found = []
    for some in everyone:
        at = np.flatnonzero(is_asked[some.keys])
        ends = np.searchsorted(at, some.ends).astype(np.int32)
        rows = np.flatnonzero(np.diff(ends))
        postings = terms.tf_idf(some.keys[at], np.r_[ends[rows], ends[-1]])
        found.append((some.offer_id[rows], some.site[rows], postings))
    ids, sites = (np.concatenate([one[n] for one in found]) for n in (0, 1))
    order, postings = np.argsort(ids), vstack([one[2] for one in found], "csr")
    del found
    postings = postings[order]
    return ids[order], sites[order], postings.T.tocsr()
