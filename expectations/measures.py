"""What the gate measures of a batch. Each measure is one row of the frame that its suite reads.

A row names its `check` and says in words what was `found`. Its other columns are for the suite to
judge. One that is missing or None was not measured, and passes.
"""

from collections.abc import Iterator
from math import inf, log
from statistics import median, median_high, median_low
from typing import Any

from duckdb import DuckDBPyConnection

from pricelake.core.doubt import teach_command
from pricelake.core.offer import TAX_BASES
from pricelake.expectations.baseline import Baseline
from pricelake.expectations.queries import sql
from pricelake.lake.batches import Manifest

Measure = dict[str, Any]

MIN_COMMON_OFFERS = 3
MIN_NEW_DOUBTS = 5
_FIELDS = ("price", "sku", "gtin", "mpn", "brand", "availability", "url")
_LARGEST_PAGE = """
    SELECT coalesce(max(offers), 0)
    FROM (SELECT count(*) AS offers FROM observations WHERE kind = 'page' GROUP BY batch_id, source)
"""
_PAGE_RATIOS = "SELECT median(ratio) FROM pairs WHERE currency = old_currency GROUP BY source"


def alone(manifest: Manifest, rows: int, faulty: int, doubtful: int) -> Iterator[Measure]:
    """The measures that need no baseline. `faulty` and `doubtful` rows are both in quarantine."""
    if manifest.blocked or manifest.kind == "crawl":
        blocked = manifest.blocked.rstrip(".") if manifest.blocked else None
        yield {"check": "Access", "found": "not blocked", "blocked": blocked}
    # A budget may go wholly on pages that have gone. Holding that would only repeat the crawl.
    may_be_empty = "budget" in manifest.counts and manifest.counts.get("gone")
    besides = f", besides {doubtful:,} with a doubtful price" if doubtful else ""
    yield {
        "check": "Rows",
        "found": f"{faulty:,} of {rows:,} rows are in quarantine{besides}",
        "rows": None if may_be_empty or manifest.is_of_pages else rows,
        "quarantined_share": None if manifest.is_of_pages else _ratio(faulty, rows),
    }


def compared(db: DuckDBPyConnection, manifest: Manifest, baseline: Baseline) -> list[Measure]:
    """The measures against a baseline whose sightings are loaded into `db`."""
    sizes = dict(db.sql(sql("sizes")).fetchall())
    offers = sizes.get(manifest.batch_id, 0)
    size = _size(manifest, offers, [sizes.get(batch.id, 0) for batch in baseline.whole])
    return [size, *_fields(db, manifest, offers), _currency(db, manifest), _prices(db, manifest)]


def doubt(db: DuckDBPyConnection, manifest: Manifest, baseline: Baseline) -> Measure:
    """Of a batch that withholds prices, with its sightings loaded into `db`."""
    # Format 1 withheld nothing, so it does not tell what is usual.
    earlier = [batch.id for batch in baseline.batches if batch.manifest.format > 1]
    given = {"batch_id": manifest.batch_id, "batch_ids": [manifest.batch_id, *earlier]}
    [(products, doubtful, expected, url)] = db.execute(sql("doubt"), given).fetchall()
    found = f"the price is doubtful for {doubtful:,} of {products:,} products"
    measure = {"check": "Doubt", "found": found, "command": teach_command(manifest.site, url)}
    if manifest.is_of_pages and doubtful < MIN_NEW_DOUBTS:  # Each of those costs only itself.
        return measure
    if expected is None:
        return measure | {"doubtful_share": doubtful / products}
    rise = doubtful - expected
    # A few pages may well turn doubtful, unless those few are most of the shop.
    is_many = rise >= MIN_NEW_DOUBTS or (manifest.whole and rise > products / 2)
    return measure | {
        "found": f"{found}, where earlier batches suggest {expected:,.0f}",
        "doubtful_rise": rise / products if is_many else None,
    }


def tax(manifest: Manifest, baseline: Baseline) -> Iterator[Measure]:
    """Prices that a shop says are on the other tax basis than its site file's, or its past's."""
    alike = (batch.manifest for batch in baseline.earlier)
    earlier = [one for one in alike if one.tax_included == manifest.tax_included]
    for kind in ("pages", "cards"):
        for included in (True, False):
            count, total = _tax_counts(manifest, kind, included)
            past = [pair for one in earlier if (pair := _tax_counts(one, kind, included))[1]]
            if manifest.tax_included is None:
                # Saying nothing is mostly to include tax, so to begin to say so is no change.
                others = (_tax_counts(one, kind, False) for one in earlier)
                is_news = bool(past) and (not included or any(n > of / 2 for n, of in others))
                against = "unlike earlier batches"
            else:
                is_news = included != manifest.tax_included
                against = f"but the site file has tax_included: {str(not included).lower()}"
            if not (is_news and _are_many(count, total)):
                continue
            # A share that a user has accepted is not held again.
            usual = max((n / of for n, of in past if _are_many(n, of)), default=None)
            says = f"say that the price is {'with' if included else 'before'} tax"
            yield {
                "check": "Tax",
                "found": f"{count:,} of {total:,} {kind} {says}, {against}",
                "included": str(included).lower(),
                "tax_rise": 1 if usual is None else count / total - usual,
            }


def _tax_counts(manifest: Manifest, kind: str, included: bool) -> tuple[int, int]:
    counts = {said: manifest.counts.get(f"{kind}_{name}", 0) for said, name in TAX_BASES.items()}
    return counts[included], sum(counts.values())


def _are_many(count: int, total: int) -> bool:
    return count >= MIN_COMMON_OFFERS or count > total / 2


def _size(manifest: Manifest, offers: int, recent: list[int]) -> Measure:
    if not (manifest.whole and recent):
        why = "no earlier whole batch" if manifest.whole else "the batch is partial"
        return {"check": "Size", "found": f"{offers:,} offers, not compared: {why}"}
    found = f"{offers:,} offers against the usual {median(recent):,.0f}"
    return {"check": "Size", "found": found, "size_ratio": _ratio(offers, median(recent))}


def _fields(db: DuckDBPyConnection, manifest: Manifest, offers: int) -> Iterator[Measure]:
    # A few offers may well lack a field, unless those few are most of the shop.
    enough = min(5, max(offers / 2, 1 if manifest.whole else MIN_COMMON_OFFERS))
    # Of a site's `pages`, one may lose a field, however many variants it has.
    spared = db.sql(_LARGEST_PAGE).fetchall()[0][0] if manifest.is_of_pages else -inf
    by_kind = db.sql(sql("fields", _FIELDS)).fetchall()
    for number, field in enumerate(_FIELDS):
        for kind, *counts in by_kind:
            total, present, expected = counts[number]
            if not expected:
                continue
            if (field, kind) == ("price", "card") and manifest.counts.get("misleading_cards"):
                continue  # The crawl took their prices away itself.
            is_telling = expected >= enough and expected - present > spared
            yield {
                "check": f"Field {field}",
                "found": f"{present:,} of {total:,} offers on {kind}s have it, "
                f"where earlier batches suggest {expected:,.0f}",
                "field": field,
                "field_ratio": present / expected if is_telling else None,
            }


def _currency(db: DuckDBPyConnection, manifest: Manifest) -> Measure:
    pages = 2 if manifest.is_of_pages else 1
    [measure] = db.sql(sql("currency"), params=[pages]).to_arrow_table().to_pylist()
    found = "{changed:,} of {common:,} known offers changed currency".format_map(measure)
    return {"check": "Currency", "found": found, **measure}


def _prices(db: DuckDBPyConnection, manifest: Manifest) -> Measure:
    query = "SELECT count(*), median(ratio) FROM pairs WHERE currency = old_currency"
    [(common, ratio)] = db.sql(query).fetchall()
    if common < MIN_COMMON_OFFERS:
        return {"check": "Prices", "found": f"only {common} known offers have a price to compare"}
    if manifest.is_of_pages:
        by_page = [one for (one,) in db.sql(_PAGE_RATIOS).fetchall()]
        if len(by_page) == 1:
            return {"check": "Prices", "found": "only 1 known page has prices to compare"}
        # Each page has one vote, however many variants it has, and a tie goes to the lesser move.
        ratio = min(median_low(by_page), median_high(by_page), key=lambda one: abs(log(one)))
    found = f"the median price is {ratio:.3g} times what it was, over {common:,} offers"
    return {"check": "Prices", "found": found, "price_ratio": ratio}


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
