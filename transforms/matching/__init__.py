"""Match: offers -> products with lasting ids.

An offer is scored once, when it is new or changed, and the scores join the ledger. Every build,
full or not, makes its products from the ledger's scores, so both kinds give the same.
"""

import hashlib
import logging
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from pricelake.lake import match_decisions
from pricelake.transforms import ledger
from pricelake.transforms.matching.clusters import Clusters, Member, Outcome
from pricelake.transforms.matching.vetoes import traits
from pricelake.transforms.workspace import Workspace

logger = logging.getLogger(__name__)

_ROWS_AT_ONCE = 50_000
_SCORES = pa.schema(
    dict.fromkeys(("offer_id", "other_id"), pa.int64())
    | dict.fromkeys(("score", "likeness", "code", "price_ratio", "overall_lead_min"), pa.float32())
)
_ENTRIES = pa.schema([*_SCORES, ("signature", pa.string()), ("build_id", pa.string())])
_DECISIONS = pa.schema({"offer_id": pa.int64(), "other_id": pa.int64(), "action": pa.string()})
_OUTCOMES = pa.schema(
    (name, pa.int64() if name.endswith("_id") else pa.string()) for name in Outcome._fields
)


def match(work: Workspace) -> None:
    work.load("offer_states", "offer_aliases")
    work.view("scored", [k for k in work.plan.ledger if k.startswith("ledger/match/")], _ENTRIES)
    work.run("sql/matching/titles", rules=_model_digest())
    work.run("sql/matching/changes")
    work.db.register("new_scores", _score(work))
    work.db.register("user_decisions", _user_decisions(work))
    work.run("sql/matching/links", build_id=work.plan.build_id)
    work.save("match", "FROM new_match_entries", folder="entries")
    _cluster(work)
    work.save("match_outcomes", "FROM outcomes LEFT JOIN scores USING (offer_id, other_id)")

    work.run("sql/product_members")
    ledger.assign_ids(work, "product")
    work.db.execute(
        "CREATE TABLE offer_products AS SELECT member::BIGINT AS offer_id, id AS product_id"
        " FROM product_members JOIN cluster_ids USING (cluster)"
    )
    work.save("offer_products")
    work.save("product_aliases", "FROM retired_ids")
    ledger.save_entries(work, "product")
    logger.info(
        "%d offers are %d products; %d were new to matching",
        *(work.count(table) for table in ("titles", "cluster_ids", "new_offers")),
    )


def _score(work: Workspace) -> pa.Table:
    if not work.count("new_offers"):
        return _SCORES.empty_table()
    from pricelake.transforms.matching import model

    offers = work.db.sql("FROM offers_to_score").to_arrow_table()
    scores = model.score_pairs(offers, model.shipped())
    return _SCORES.empty_table() if scores is None else scores


def _user_decisions(work: Workspace) -> pa.Table:
    decisions = [match_decisions.read(work.lake, key) for key in work.plan.match_decisions]
    pairs = [
        {"offer_id": decision.offer_id, "other_id": other, "action": decision.action}
        for decision in decisions
        for other in decision.other_ids
    ]
    places = pa.array(range(len(pairs)), pa.int64())
    return pa.Table.from_pylist(pairs, _DECISIONS).append_column("place", places)


def _cluster(work: Workspace) -> None:
    """Make the tables `outcomes` and `heads`."""

    def rows(view: str) -> Iterator[Any]:
        result = work.db.execute(f"FROM {view}")
        while batch := result.fetchmany(_ROWS_AT_ONCE):
            yield from batch

    def decide() -> Iterator[Outcome]:
        yield from clusters.decided(rows("decided_links"))
        for method, offers in rows("coded_groups"):
            yield from clusters.coded(method, offers)
        yield from clusters.scored(lambda: rows("scored_links"))

    members = {
        offer: Member(shop, traits(*facts), since, until)
        for offer, shop, since, until, *facts in rows("linked_offers")
    }
    clusters = Clusters(members)
    outcomes, tables = decide(), [_OUTCOMES.empty_table()]
    while batch := list(islice(outcomes, _ROWS_AT_ONCE)):
        tables.append(pa.table(list(zip(*batch, strict=True)), schema=_OUTCOMES))
    work.db.register("outcomes", pa.concat_tables(tables))
    heads = clusters.heads()
    columns = [pa.array(ids, pa.int64()) for ids in (heads.keys(), heads.values())]
    work.db.register("heads", pa.table(columns, names=["offer_id", "head"]))


@cache
def _model_digest() -> str:
    """A release with a new model scores every offer again."""
    return hashlib.sha256(Path(__file__).with_name("model.json").read_bytes()).hexdigest()[:16]
