"""From new offers to their scores, in three stages that each hold only a part of the lake.

Each reads and makes tables of the workspace, so they can run in a row or as steps of their own.
"""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from pricelake.core.formatting import sql_literal
from pricelake.transforms.matching import blocking, model
from pricelake.transforms.matching.assignment import Pairs
from pricelake.transforms.matching.blocking import Keyed
from pricelake.transforms.matching.clusters import MATCH
from pricelake.transforms.matching.components import find_components
from pricelake.transforms.matching.habits import matches_read
from pricelake.transforms.matching.terms import Terms
from pricelake.transforms.matching.titles import HASHED, Titles
from pricelake.transforms.plan import MOST_PARTS
from pricelake.transforms.workspace import Workspace

_ASKING_AT_ONCE = 125_000
"""Offers that look up their keys together. Those keys' postings are held in memory."""
_ROWS_AT_ONCE = 50_000
_PAIRS_AN_OFFER = 2
"""A part scores about so many pairs for each of `build_part_offers`."""
_FEWEST_SPLIT = 20_000
"""Two shops with fewer pairs stay in one part, as a share of them would teach too little."""
_BLOCK_ROUNDS = 5
_TOKENISED = "offers_to_score JOIN tokens USING (digest)"
_KEYS = f"SELECT offer_id, site_number, keys FROM {_TOKENISED}"


def find_candidates(work: Workspace, part_offers: int) -> None:
    """Make the table `candidates`: those of this part's new offers, and their rivals."""
    terms = Terms(work.count("offers_to_score"))

    def read() -> Iterator[Keyed]:
        return (Keyed.of(rows, terms) for rows in _batches(work, _KEYS))

    held = list(read()) if terms.offers <= part_offers else None
    for some in held or read():
        terms.count(some.keys)
    work.db.from_arrow(blocking.CANDIDATES.empty_table()).create("candidates")
    for which in (
        f"is_new AND hash(offer_id) % {work.parts} = {work.part}",
        "NOT is_new AND offer_id IN (SELECT other_id FROM candidates)",
    ):
        work.db.execute(
            f"CREATE OR REPLACE TABLE asking AS SELECT offer_id FROM offers_to_score WHERE {which}"
        )
        for run in range(runs := math.ceil(work.count("asking") / _ASKING_AT_ONCE)):
            query = f"{_KEYS} SEMI JOIN (FROM asking WHERE rowid % {runs} = {run}) USING (offer_id)"
            asking = Keyed.of(pa.concat_batches(list(_batches(work, query))), terms)
            found = blocking.candidates(asking, held or read(), terms)
            work.db.from_arrow(found).insert_into("candidates")


def deal_pairs(work: Workspace, part_offers: int) -> None:
    """Make `dealt_pairs` and `dealt_shops`, and count the words and terms of all offers."""
    work.run("sql/matching/pairs", match=str(MATCH))
    pairs, shops = work.db.sql("FROM pair_counts").fetchall()[0]
    offers = work.count("offers_to_score")
    limit = max(_PAIRS_AN_OFFER * part_offers, 3 * pairs // MOST_PARTS)
    limit = limit if offers > part_offers else pairs + 1
    work.run("sql/matching/slices", limit=str(limit), split=str(max(limit, _FEWEST_SPLIT)))
    find_components(work, "close_pairs", _BLOCK_ROUNDS)
    work.run("sql/matching/deal", match=str(MATCH), taught=str(matches_read(shops)))

    terms = {kind: Terms(offers) for kind in HASHED}
    for rows in _batches(work, f"SELECT {', '.join(HASHED)} FROM {_TOKENISED}"):
        for kind, one in terms.items():
            one.count(one.read(rows[kind])[0])
    counts = []
    for kind, one in terms.items():
        used = np.flatnonzero(one.holders)
        kinds = pa.repeat(kind, len(used))
        counts.append(pa.table({"kind": kinds, "term": used, "offers": one.holders[used]}))
    work.db.register("term_counts", pa.concat_tables(counts))


def score(work: Workspace, part: int) -> pa.Table | None:
    """The scores of one part of `dealt_pairs`."""
    return model.score_pairs(*read_part(work, part, work.plan.part_offers))


def read_part(work: Workspace, part: int, part_offers: int) -> tuple[Pairs, pa.Table, pa.Table]:
    titles = _read_titles(work, part, part_offers)
    pairs, known, shops = (
        work.db.table(f"part_{name}").to_arrow_table() for name in ("candidates", "known", "shops")
    )
    return model.pairs_of(titles, pairs), known, shops


def _read_titles(work: Workspace, part: int, part_offers: int) -> Titles:
    """Of the offers in a part's pairs."""
    sites = work.rows(f"SELECT DISTINCT unnest(sites) FROM dealt_shops WHERE part = {part}")
    names = ", ".join(sql_literal(site) for (site,) in sites)
    is_whole = (total := work.count("offers_to_score")) <= part_offers
    work.run("sql/matching/part", part=str(part), sites=names or "NULL", is_whole=str(is_whole))
    # Sorting in DuckDB would hold a second copy for longer.
    offers = work.db.table("part_offers").to_arrow_table().sort_by("offer_id")
    work.db.register("part_vocabulary", pa.table({"word": _distinct(offers["words"])}))
    uses = work.db.sql("FROM word_uses SEMI JOIN part_vocabulary USING (word)").to_arrow_table()
    counts = work.db.sql("FROM term_counts").to_arrow_table()
    return Titles(offers, uses, counts, total)


def _distinct(lists: pa.ChunkedArray) -> pa.Array:
    return lists.combine_chunks().flatten().unique()


def _batches(work: Workspace, query: str) -> Iterator[pa.RecordBatch]:
    """Read them all before the next query."""
    yield from work.db.sql(query).to_arrow_reader(_ROWS_AT_ONCE)
