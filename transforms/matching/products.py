"""From scores to clusters. Only what has changed since the last build is worked out in Python."""

from collections.abc import Iterator
from sys import intern

import pyarrow as pa

from pricelake.lake import rates
from pricelake.transforms.matching.clusters import (
    DOUBTFUL,
    MATCH,
    STRONG,
    Clusters,
    Member,
    OwnRanges,
)
from pricelake.transforms.matching.components import find_components
from pricelake.transforms.matching.memo import Memo, with_digest
from pricelake.transforms.matching.vetoes import traits
from pricelake.transforms.unchanged import make_if_changed
from pricelake.transforms.workspace import Row, Workspace, texts

PAIR = pa.schema({"offer_id": pa.int64(), "other_id": pa.int64()})
_CALIBRATED = Memo("calibrated", with_digest(*PAIR, ("score", pa.float32())))
_CLUSTERED = Memo("clustered", with_digest(*PAIR, *texts("method", "decision", "objection")))
"""Each component's outcomes. A row with no method gives an offer's head as its `other_id`."""
_LABELLED = "FROM model_scores JOIN batch USING (shops) ORDER BY shops, offer_id, other_id"
_LINK_TABLES = (
    *("components", "scores", "coded_offers", "own_ranges", "own_range_offers"),
    *("offer_brands", "brand_spellings", "offer_barcodes"),
)
_LINK_INPUTS = (
    "SELECT * EXCLUDE (price) FROM titles",
    "SELECT offer_id, url, seller, condition FROM offer_states",
    *("FROM model_scores", "FROM decided_links", "FROM brand_renames"),
)


def link_offers(work: Workspace) -> None:
    """From `model_scores`, find the links and their components. No price has a say in them."""
    work.view_rows("brand_renames", work.plan.pricing.brands.items(), texts("theirs", "ours"))
    _CALIBRATED.carry_over(work, "labelled_shops")
    make_if_changed(work, _LINK_TABLES, _LINK_INPUTS, lambda: _find_links(work))


def _find_links(work: Workspace) -> None:
    for _ in _batches(work, _CALIBRATED, "labelled_shops"):
        from pricelake.transforms.matching.calibration import calibrate  # Slow to import.

        labelled = work.db.sql(_LABELLED).to_arrow_table()
        scores = calibrate(labelled).add_column(0, "digest", labelled["digest"])
        work.db.from_arrow(scores).insert_into("worked_out")
    _CALIBRATED.add(work, "worked_out")
    work.run("sql/matching/links", doubtful=str(DOUBTFUL))
    for script in ("values", "pairs", "aliases", "offers", "ranges"):
        work.run(f"sql/matching/brands/{script}", match=str(MATCH))
    work.run("sql/matching/codes")
    find_components(work, "links")


def cluster_offers(work: Workspace) -> None:
    """Make the views `outcomes` and `heads`. No link leaves a component, so each is taken alone."""
    work.view("rates", work.plan.pricing.rates, rates.SCHEMA)
    work.run("sql/matching/components", match=str(MATCH), strong=str(STRONG))
    _CLUSTERED.carry_over(work, "component_digests")
    for _ in _batches(work, _CLUSTERED, "component_digests"):
        work.run("sql/matching/batch")
        work.view_rows("batch_outcomes", _cluster_batch(work), _CLUSTERED.schema)
        work.db.execute("INSERT INTO worked_out FROM batch_outcomes")
    _CLUSTERED.add(work, "worked_out")
    work.run("sql/matching/outcomes")


def _batches(work: Workspace, memo: Memo, groups: str) -> Iterator[None]:
    """Show the `groups` that the memo lacks as `batch`, a few at a time, for `worked_out`."""
    work.run(
        "sql/matching/batches", groups=groups, memo=memo.table, size=str(work.plan.part_offers)
    )
    for (number,) in list(work.rows("SELECT DISTINCT batch FROM batches ORDER BY batch")):
        work.db.execute(f"CREATE OR REPLACE VIEW batch AS FROM batches WHERE batch = {number}")
        yield


def _cluster_batch(work: Workspace) -> Iterator[Row]:
    members, digests, ranges, own = {}, {}, {}, {}
    for offer, digest, range_id, is_tied, *facts in work.rows("FROM batch_members"):
        shop, since, until, price, currency, *facts = facts
        currency = currency and intern(currency)
        members[offer] = Member(shop, traits(*facts), since, until, price, currency)
        digests[offer] = digest
        if range_id is not None:
            ranges[offer] = range_id
        if is_tied is not None:
            own[offer] = is_tied
    implied = {(one, other): rate for one, other, rate in work.rows("FROM implied_rates")}
    clusters = Clusters(members, implied, OwnRanges(ranges, set(work.rows("FROM own_ranges"))), own)

    def decide() -> Iterator[Row]:
        yield from clusters.decided(work.rows("FROM batch_decisions"))
        for method, offers in work.rows("FROM batch_codes"):
            yield from clusters.coded(method, offers)
        yield from clusters.scored(lambda: work.rows("FROM batch_scores"))
        heads = clusters.heads()
        yield from ((offer, heads.get(offer, offer), None, None, None) for offer in members)

    return ((digests[row[0]], *row) for row in decide())
