"""Ties the offer of each tracked URL to the own offer with the row's SKU."""

from collections import defaultdict

import pyarrow as pa

from pricelake.core.formatting import sql_literal
from pricelake.lake import tracked_urls
from pricelake.lake.match_decisions import Pair, pair
from pricelake.transforms.matching.contents import sizes_differ
from pricelake.transforms.matching.tracked_pages import (
    Answer,
    Found,
    OwnOffer,
    PageOffer,
    SitePages,
)
from pricelake.transforms.matching.vetoes import Traits, packs_differ, traits
from pricelake.transforms.workspace import Row, Workspace, texts

_STATES = pa.schema(
    [
        *texts("sku", "url", "site", "state", "detail"),
        ("checked_at", pa.timestamp("us")),
        *((name, pa.int64()) for name in ("offer_id", "own_offer_id", "line", "place")),
        ("is_other_size", pa.bool_()),
    ]
)
# An own item that is named by its SKU says nothing of its size.
_CONTENTS = """
    SELECT offer_id, title, gtin, NULL, NULL, NULL, quantity, unit
    FROM titles
    WHERE offer_id IN (
        SELECT offer_id FROM tracked_page_offers
        UNION SELECT offer_id FROM tracked_own_offers WHERE lower(title) <> lower(sku)
    )
"""


def tie_tracked_urls(work: Workspace) -> list[Pair]:
    """Save the table `tracked_states`, and return the pairs of offers that the list confirms."""
    rows = tracked_urls.read(work.lake, work.plan.tracked_urls, work.plan.renames)
    pages, own_offers = _read_pages(work, rows) if rows else ({}, {})
    facts = {offer: rest for offer, *rest in work.rows(_CONTENTS)} if rows else {}
    states: list[Row] = []
    owners: dict[int, str | None] = {}
    pairs: list[Pair] = []
    for place, row in enumerate(rows):
        found, own, is_other_size = Found("error", row.fault), None, False
        if row.url and row.page and row.site and row.since:
            mine = own_offers.get(row.sku, [])
            own = mine[0] if len(mine) == 1 else None
            since = row.since.replace(tzinfo=None)
            found = pages.get(row.site, SitePages()).find(row.url, row.page, since, own)
            # Through one offer, two own items would become one product, and share all their rivals.
            others = {owners.get(one, row.sku) for one in found.offer_ids} - {row.sku}
            why = None
            if not own:
                why = f"{'several' if mine else 'no'} own items have this SKU"
            elif others:
                own, why = None, f"this offer is already tied to the SKU {min(map(str, others))}"
            elif {own.offer_id, found.offer_id} <= facts.keys() and _differ_in_size(
                traits(*facts[own.offer_id]), traits(*facts[found.offer_id])
            ):
                is_other_size = True
            else:
                owners |= dict.fromkeys(found.offer_ids, row.sku)
                pairs += [pair(own.offer_id, one) for one in found.offer_ids if one != own.offer_id]
            found = found._replace(detail="; ".join(filter(None, (found.detail, why))) or None)
        tie = own and own.offer_id, row.line, place, is_other_size
        states.append((row.sku, row.url, row.site, *found[:4], *tie))
    work.view_rows("tracked_states", states, _STATES)
    work.save("tracked_states")
    return pairs


def _differ_in_size(own: Traits, theirs: Traits) -> bool:
    """A multipack may carry its single item's barcode, but another size does not."""
    is_same = own.gtin and own.gtin == theirs.gtin
    return packs_differ(own, theirs) or (
        not is_same and sizes_differ(own.contents, theirs.contents)
    )


def _read_pages(
    work: Workspace, rows: list[tracked_urls.TrackedUrl]
) -> tuple[dict[str, SitePages], dict[str | None, list[OwnOffer]]]:
    work.load("page_answers", "page_offers")
    work.db.register("tracked_list", pa.Table.from_pylist([*map(vars, rows)], tracked_urls.SCHEMA))
    work.run("sql/matching/tracked", own_site=sql_literal(work.plan.pricing.own_site or ""))
    pages: dict[str, SitePages] = defaultdict(SitePages)
    own_offers: dict[str | None, list[OwnOffer]] = defaultdict(list)
    for site, url, *answer in work.rows("FROM tracked_answers"):
        pages[site].answers[url].append(Answer(*answer))
    for site, url, *offer in work.rows("FROM tracked_page_offers"):
        pages[site].offers[url].append(PageOffer(*offer))
    for sku, *offer in work.rows("FROM tracked_own_offers"):
        own_offers[sku].append(OwnOffer(*offer))
    return pages, own_offers
