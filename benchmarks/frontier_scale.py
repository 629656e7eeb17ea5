"""Time and memory to plan a crawl from a large frontier: `python -m benchmarks.frontier_scale`.

The shop is made up. It has had one walk, and then a refresh that the frontier has yet to take in.
"""

import resource
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb

from benchmarks import print_table
from benchmarks.cost import in_new_process
from benchmarks.made_up_lake import commit_crawl, pass_gate
from pricelake.config.sites import Refresh, Site
from pricelake.lake import batches
from pricelake.lake.batches import Part
from pricelake.lake.home import Home
from pricelake.lake.schema import TABLES, Table
from pricelake.spiders.frontier.planner import Planner
from pricelake.spiders.job import Job
from pricelake.spiders.policy import SitePolicy
from pricelake.spiders.status import CrawlStatus

SIZES = (100_000, 1_000_000)
BUDGET_SHARE = 0.01

# Of each 25 URLs, one is a listing that shows the other 24. A category has 40 such pages.
_PAGES = """
CREATE VIEW pages AS
SELECT n, n % 25 = 0 AS is_listing, n // 25 AS shelf,
    format('https://shop.example/category/kitchen-{}?page=', shelf // 40) AS category_url,
    category_url || (shelf % 40 + 1) AS listing,
    if(is_listing, listing, 'https://shop.example/products/steel-kettle-' || md5(n::TEXT)[:20])
        AS url
FROM range({size}) AS numbers (n)
WHERE shelf % {every} = 0"""
_ROWS: dict[Table, str] = {
    "fetches": """
        SELECT url, $moment AS fetched_at, 200 AS status, md5(url) AS etag, listing AS referrer,
            if(is_listing, 'listing', 'product') AS outcome,
            if(is_listing AND shelf % 40 < 39, category_url || (shelf % 40 + 2), NULL) AS detail
        FROM pages WHERE is_listing OR $is_walk""",
    "observations": """
        SELECT 2 * n + (kind = 'page')::INTEGER AS "row", $moment AS observed_at, url, kind,
            'Kettle ' || n AS name, n::TEXT AS sku, 'EUR' AS currency, []::TEXT[] AS unread,
            10 + (n % 7 = 0 AND NOT $is_walk)::INTEGER AS price,
            if(kind = 'card', listing, url) AS source,
            '20250101T000000000000Z-shop/' || if(kind = 'card', 25 * shelf, n) AS reply_id
        FROM pages, (VALUES ('card'), ('page')) AS kinds (kind)
        WHERE NOT is_listing AND (kind = 'card' OR $is_walk)""",
}


def land(path: Path, size: int, is_walk: bool) -> None:
    lake, batch_id = Home(path).make().lake, batches.new_batch_id("shop")
    moment = datetime.now(UTC) - timedelta(days=2 if is_walk else 1)
    parts = []
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.execute(_PAGES.replace("{size}", str(size)).replace("{every}", "1" if is_walk else "4"))
        for table, query in _ROWS.items():
            db.from_arrow(TABLES[table].empty_table()).create(table)
            given = {"moment": moment, "is_walk": is_walk}
            [(rows,)] = db.execute(f"INSERT INTO {table} BY NAME {query}", given).fetchall()
            db.table(table).write_parquet(str(path / "part"), row_group_size=25_000)
            lake.upload(path / "part", key := batches.key(batch_id, file := f"{table}.parquet"))
            parts.append(Part(table=table, file=file, rows=rows, sha256=lake.digest(key)))
    commit_crawl(lake, batch_id, parts, (moment, moment), {}, whole=is_walk)
    pass_gate(lake, batch_id, moment)


def plan(path: Path, budget: int | None) -> tuple[float, float]:
    """CPU seconds and peak megabytes, until every planned request has been named."""
    site = Site(name="shop", start_urls=["https://shop.example/"], refresh=Refresh(budget=budget))
    began = time.process_time()
    job = Job(path, site, batches.new_batch_id("shop"))
    route = Planner(job, SitePolicy.of(site, CrawlStatus())).route
    for _ in range(budget or 1):
        assert route.next_page()
    return time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    steps = {
        "Take in a whole walk, and plan a budget of 1%": (True, BUDGET_SHARE),
        "Take in a refresh of a quarter, and plan a budget of 1%": (False, BUDGET_SHARE),
        "Plan a refresh with no budget, from a frontier that is up to date": (None, 0),
    }
    table = {step: {"Step": step} for step in steps}
    for size in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder)
            for step, (is_walk, share) in steps.items():
                if is_walk is not None:
                    in_new_process(land, path, size, is_walk)
                took, peak = in_new_process(plan, path, int(share * size) or None)
                table[step][f"{size:,} URLs"] = f"{took:.1f} s, {peak:.0f} MB"
    print_table(table.values())


if __name__ == "__main__":
    main()
