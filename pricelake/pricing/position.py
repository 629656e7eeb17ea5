"""Where the own prices stand, and what could not be compared."""

from collections import Counter, defaultdict

from pricelake.core.errors import OldWarehouse, PricelakeError
from pricelake.lake import catalogue, costs, renames
from pricelake.lake.home import Home
from pricelake.search.warehouse import Row, Warehouse

MEANINGS = {
    "no match": "No rival is known to list the product",
    "sold out": "It cannot be bought now",
    "pre-order": "It cannot be delivered yet",
    "no price": "No price could be read with confidence",
    "stale": "The price was last seen too long ago",
    "flagged": "The price looks like a mistake",
    "used": "One of the two items is not new",
    "wholesale": "One of the two has a minimum order",
    "price range": "The shop shows a range, and not this item's price",
    "bad site file": "A site's settings have a mistake",
    "no tax basis": "It is unknown whether prices include tax",
    "no tax rate": "One side includes tax at an unknown rate",
    "no exchange rate": "The currency could not be converted",
    "shipping unknown": "Shipping is taken to be the same on both sides",
    "no tax rate for margin": "The margin cannot be worked out",
    "no exchange rate for cost or MAP": "The cost or MAP could not be converted",
}
"""A reason of `comparison_gaps`, for a reader who does not know pricelake."""
ADVICE = {
    "no tax basis": "Say whether each site's prices include tax: "
    "pricelake site set SITE tax_included=true (or false)",
    "no tax rate": "One side includes tax: pricelake site set SITE tax_rate=PERCENT",
    "no tax rate for margin": "Say what tax your prices include: "
    "pricelake site set SITE tax_included=true tax_rate=PERCENT (or tax_included=false)",
    "no exchange rate": "Load rates: pricelake rates ecb",
    "no exchange rate for cost or MAP": "Load rates: pricelake rates ecb",
    "no match": "See the likely matches: pricelake match review --own",
    "shipping unknown": "Yours then counts as nothing, and a rival's as the same as yours: "
    "pricelake site set SITE shipping.flat=AMOUNT",
}
"""What to do about a reason of `comparison_gaps`."""
_NAMED = 5
_IDLE_URLS = "SELECT count(*) AS urls FROM tracked_urls WHERE state <> 'ok' OR NOT is_matched"
CATEGORIES = r"[category] || regexp_split_to_array(category, '\s*[>»›|]\s*| / ')"
"""The names by which a SKU's category can be chosen: its whole path, and each step."""
CHOSEN = f"""
    FROM price_position
    WHERE ($1::VARCHAR IS NULL OR lower(brand) = lower($1))
        AND ($2::VARCHAR IS NULL OR lower($2) IN [lower(step) FOR step IN {CATEGORIES}])
"""
"""The SKUs of the brand $1 and the category $2, of which either may be NULL."""
MEAN_INDEX = "round(geomean(nullif(market_index, 0)), 1)"
"""The index of several SKUs, in which half the price and twice the price cancel out."""
SUMMARY = f"""
    SELECT
        count(*) AS skus,
        count(rank) AS compared,
        count(*) FILTER (rank = 1) AS cheapest,
        count(*) FILTER (rank > rival_count) AS dearest,
        {MEAN_INDEX} AS market_index,
        round(avg(index_change), 1) AS index_change
"""
LEFT_OUT = """
    SELECT offer_id AS own_offer_id, offer_id, reason FROM price_position WHERE reason IS NOT NULL
    UNION ALL
    SELECT offer_id, offer_id, 'no match' FROM price_position
    WHERE offer_id NOT IN (SELECT own_offer_id FROM work.rival_offers)
    UNION ALL
    SELECT own_offer_id, offer_id, reason FROM work.rival_offers WHERE reason IS NOT NULL
"""
"""The own offers, and the rivals' offers of them, that are in no rank or index."""


def read_position(
    warehouse: Warehouse, brand: str | None, category: str | None, limit: int | None
) -> tuple[Row, list[Row]]:
    """A summary of the chosen SKUs, and their rows of `price_position`, the dearest first.

    A category may be a whole path or one of its steps. The rows have the private columns too.
    """
    if "price_position" not in warehouse.tables():
        raise OldWarehouse
    [summary] = warehouse.sql(SUMMARY + CHOSEN, [brand, category])
    if not summary["skus"]:
        if warehouse.sql("FROM price_position LIMIT 1"):
            raise PricelakeError("None of your SKUs has that brand or category.")
        raise PricelakeError(
            "The warehouse has no catalogue of yours. Import one with "
            "`pricelake import FILE --site mine --own`."
        )
    ordered = f"{CHOSEN} ORDER BY market_index DESC NULLS LAST, sku, offer_id LIMIT $3"
    return summary, warehouse.sql(ordered, [brand, category, limit])


def describe_gaps(warehouse: Warehouse) -> list[str]:
    """The table `comparison_gaps`, as a paragraph on what is left out and one on the rest."""
    if not {"comparison_gaps", "tracked_urls"} <= set(warehouse.tables()):
        return []
    counts: dict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
    for gap in warehouse.sql("FROM comparison_gaps ORDER BY reason, site"):
        counts[gap["left_out"], gap["reason"]][gap["site"]] = gap["offers"]
    lines: dict[bool, list[str]] = {True: [], False: []}
    for (left_out, reason), sites in counts.items():
        where = _some([f"{site} {offers:,}" for site, offers in sites.most_common()])
        advice = f"\n    {ADVICE[reason]}" if reason in ADVICE else ""
        lines[left_out].append(f"  {reason}: {sites.total():,} ({where}){advice}")
    titles = {True: "Offers that are not compared:", False: "Offers that are compared in part:"}
    if idle := warehouse.sql(_IDLE_URLS)[0]["urls"]:
        lines[True].append(
            f"  tracked URLs that give no price for their SKU: {idle:,}\n"
            "    See why: pricelake export tracked_urls"
        )
    return ["\n".join([titles[left_out], *found]) for left_out, found in lines.items() if found]


def describe_import(home: Home, batch_id: str) -> list[str]:
    """Where a built import of the own site and the catalogue disagree on what is in it."""
    batch = catalogue.find(home.lake, batch_id)
    if batch.manifest.site != renames.own_site(home) or batch.status != "published":
        return []
    with Warehouse(home) as warehouse:
        if batch.manifest.scope == "costs":
            known = {row["sku"] for row in warehouse.sql("SELECT sku FROM work.own_items")}
            odd = sorted(costs.skus(home.lake, batch_id) - known)
            said = "SKUs in the file that your site does not list, whose costs wait until it does"
        else:
            others = """
                SELECT coalesce(sku, name) AS sku FROM work.own_items JOIN batches USING (batch_id)
                WHERE kind = 'import' AND batch_id < ? ORDER BY sku"""
            odd = [row["sku"] for row in warehouse.sql(others, [batch_id])]
            said = "SKUs that stay as they were, as the file has no good row for them"
            said += "" if batch.manifest.whole else " (--complete would delist them)"
    return [f"{said}: {_some(odd)}"] if odd else []


def _some(names: list[str]) -> str:
    more = len(names) - _NAMED
    return ", ".join(names[:_NAMED]) + (f" and {more:,} more" if more > 0 else "")
