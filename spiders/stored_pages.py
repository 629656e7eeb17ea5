"""A site's stored product pages, and how its batches now read them."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

import duckdb

from pricelake.core.offer import DOUBTFUL_PRICE
from pricelake.lake import batch_rows, catalogue, replies, templates
from pricelake.lake.batch_writer import Reply
from pricelake.lake.batches import Manifest
from pricelake.lake.storage import Lake
from pricelake.spiders.replay import crawls_in, standing

_MAIN_OFFERS = """
SELECT source, price, currency, list_price, name, sku, fault IS NOT DISTINCT FROM ?
FROM observations
WHERE kind = 'page' AND source IN (SELECT url FROM fetches WHERE outcome = 'product')
QUALIFY "row" = min("row") OVER (PARTITION BY source)
ORDER BY "row"
"""


class PageReading(NamedTuple):
    """Of a page's main offer."""

    price: Decimal | None
    currency: str | None
    list_price: Decimal | None
    name: str | None
    sku: str | None
    is_doubtful: bool


def page_readings(lake: Lake, site: str) -> dict[str, PageReading]:
    """By URL, the latest reading of each product page since the last walk, held or not."""
    pages: dict[str, PageReading] = {}
    for crawl, latest in _crawls(lake, site):
        with duckdb.connect() as db:
            for table in ("observations", "fetches"):
                db.register(table, batch_rows.scan_one(lake, db, latest, table))
            for url, *read in db.execute(_MAIN_OFFERS, [DOUBTFUL_PRICE]).fetchall():
                pages.setdefault(url, PageReading(*read))
        if pages and templates.is_walk(crawl) and not crawl.blocked:
            break
    return pages


def stored_replies(lake: Lake, site: str, urls: set[str]) -> Iterator[Reply]:
    """Those of these URLs that are still kept, the latest crawl's first."""
    for crawl, _ in _crawls(lake, site):
        for key in crawl.files("replies"):
            listed = replies.read_part(lake, key, "url")
            stored = listed["url"].to_pylist() if listed else []
            rows = [row for row, url in enumerate(stored) if url in urls]
            if rows and (part := replies.read_part(lake, key)):
                yield from part.take(rows).to_pylist()


def stored_reply(lake: Lake, site: str, reply_id: str) -> Reply | None:
    """None if it has expired, or is not of this site."""
    crawl_id, _, number = reply_id.partition("/")
    for batch in catalogue.read(lake, site):
        if batch.id == crawl_id and number.isdecimal():
            return replies.find(lake, batch.manifest, reply_id)
    return None


def _crawls(lake: Lake, site: str) -> Iterator[tuple[Manifest, Manifest]]:
    """Each crawl with its latest reading, the last first."""
    for versions in reversed(crawls_in(catalogue.read(lake, site))):
        if latest := standing(versions):
            yield versions[0].manifest, latest.manifest
