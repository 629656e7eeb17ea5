"""Where earlier crawls of a site found offers."""

from collections.abc import Iterator

import duckdb

from lake import batches
from lake.schema import FETCHES
from lake.storage import Lake

RECENT_CRAWLS = 30


def known_addresses(lake: Lake, site: str) -> Iterator[str]:
    """The product pages read since the last complete crawl began, less those found gone since."""
    crawls = [
        batch.manifest
        for batch in batches.catalogue(lake, site)
        if batch.manifest.kind == "crawl" and batch.status in ("published", "pending")
    ][-RECENT_CRAWLS:]
    since = max((n for n, crawl in enumerate(crawls) if crawl.complete), default=0)
    files = [file for crawl in crawls[since:] for file in crawl.files("fetches")]
    with duckdb.connect() as db:
        addresses = lake.scan(db, files, FETCHES).query(
            "fetches",
            """SELECT url FROM fetches WHERE outcome IN ('product', 'gone')
               GROUP BY url HAVING arg_max(outcome, fetched_at) = 'product'
               ORDER BY max(fetched_at)""",
        )
        assert addresses is not None
        for chunk in addresses.to_arrow_reader():
            yield from chunk["url"].to_pylist()
