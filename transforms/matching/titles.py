"""The titles of the offers that one part compares, as arrays and TF-IDF vectors."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from pricelake.transforms.matching.arrays import Array, is_among
from pricelake.transforms.matching.terms import Terms, tf_idf
from pricelake.transforms.matching.vetoes import Traits, traits

HASHED = ("trigrams", "code_terms")
_CHUNK = 50_000


class Titles:
    """Of the tables `part_offers`, `part_words` and `term_counts`, and the number of all offers."""

    def __init__(self, offers: pa.Table, uses: pa.Table, counts: pa.Table, total: int) -> None:
        self.currency, self.shelf = _categories(offers["currency"]), _categories(offers["shelf"])
        self.offer_id, self.site, self.gtin = (
            offers[name].to_numpy() for name in ("offer_id", "site_number", "gtin")
        )
        self.sites = int(self.site.max()) + 1
        self.is_new, self.is_home = offers["is_new"].to_numpy(), offers["is_home"].to_numpy()
        """An offer is at home in the part that has all its candidates."""
        self.price, self.amount, self.each, self.pieces = (
            _positive(offers[name].to_numpy()) for name in ("price", "amount", "each", "pieces")
        )
        self.joined, self.codes, self.brand = (
            offers[name].to_numpy() for name in ("joined", "codes", "brand")
        )
        self._facts = offers.select(["title", "mpn", "variant", "quantity", "unit"])
        self.trigrams, self.code_terms = (_vectors(offers, kind, counts, total) for kind in HASHED)

        lists = offers["words"].combine_chunks()
        words = lists.flatten().dictionary_encode()
        used = pc.index_in(uses["word"], words.dictionary).to_numpy()
        holders = np.bincount(used, uses["offers"].to_numpy(), 1)
        self.words = tf_idf(np.array(words.indices), np.array(lists.offsets), holders, total)
        """Its columns are places in `vocabulary`."""
        self.vocabulary = known = words.dictionary.to_numpy(zero_copy_only=False)
        self.bigrams, self.word_bigrams = _bigrams(self.joined), _bigrams(known)
        self.length = np.fromiter(map(len, known), np.int32)
        self.is_number = np.fromiter((word[0].isdigit() for word in known), bool)
        self.initial = np.fromiter((ord(word[0]) for word in known), np.int32)
        self._site_words = np.sort(uses["site_number"].to_numpy() * len(known) + used)

    def __len__(self) -> int:
        return len(self.site)

    def uses(self, site: Array, word: Array) -> Array:
        """Whether any title of each site has each word."""
        return is_among(self._site_words, site * len(self.vocabulary) + word)

    def traits(self, rows: Array) -> dict[int, Traits]:
        rows = np.unique(rows)
        facts = zip(rows.tolist(), *self._facts.take(rows).to_pydict().values(), strict=True)
        return {row: traits(title, None, None, *rest) for row, title, *rest in facts}


def _vectors(offers: pa.Table, kind: str, counts: pa.Table, total: int) -> csr_array:
    terms, counts = Terms(total), counts.filter(pc.equal(counts["kind"], kind))
    terms.holders[counts["term"].to_numpy()] = counts["offers"].to_numpy()
    return terms.tf_idf(*terms.read(offers[kind].combine_chunks()))


def _bigrams(texts: Array) -> Array:
    """For each text, 256 bits that stand for the pairs of letters in it."""
    found = np.zeros((len(texts), 4), np.uint64)
    for start in range(0, len(texts), _CHUNK):
        part = texts[start : start + _CHUNK]
        letters = np.frombuffer("".join(part).encode("utf-32-le"), np.uint32)
        rows = start + np.repeat(np.arange(len(part)), list(map(len, part)))
        within = rows[1:] == rows[:-1]
        bits = ((letters[:-1] * 37 + letters[1:])[within] % 256).astype(np.uint64)
        np.bitwise_or.at(found, (rows[1:][within], bits // 64), np.uint64(1) << bits % 64)
    return found


def _positive(values: Array) -> Array:
    return np.where(values > 0, values, np.float32("nan"))


def _categories(column: pa.ChunkedArray) -> Array:
    numbers = column.combine_chunks().dictionary_encode(null_encoding="encode").indices
    return np.asarray(numbers, np.int64)
