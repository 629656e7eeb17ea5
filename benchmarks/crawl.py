"""A whole crawl from a local nginx, against a bare Scrapy spider with extruct.

python -m benchmarks.crawl [--pages N]

Ours stores replies and writes Parquet, and looks for links on every page. The peer writes JSON
lines. Start-up counts for both, and nginx for neither.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import duckdb
import psutil

from benchmarks import print_table
from benchmarks.crawl_shop import Shop, serve
from pricelake import pipeline
from pricelake.lake.home import Home

CONCURRENCY = 8
PEER = "JSON-LD, microdata and OpenGraph only; selectors"


class Run(NamedTuple):
    pages: int
    cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.pages / self.cpu_seconds


def cpu_seconds() -> float:
    """Of this process, and of its children that have ended."""
    return sum(os.times()[:4])


def ours(home: Home, shop: Shop) -> tuple[Run, list[int]]:
    """The run, and the crawler's resident bytes through it."""
    throttle = {"delay": 0, "concurrency": CONCURRENCY}
    site = f"start_urls: [{shop.origin}/]\ncurrency: USD\nthrottle: {throttle}\n"
    (home.make().sites / "shop.yaml").write_text(site)
    nginx, crawlers, resident = psutil.Process().children(), [], []
    start = cpu_seconds()
    with ThreadPoolExecutor() as pool:
        crawl = pool.submit(pipeline.crawl, home, "shop")
        while not crawl.done():
            # Listing processes is slow, and would count against the crawl.
            crawlers = crawlers or [one for one in psutil.Process().children() if one not in nginx]
            with suppress(psutil.NoSuchProcess):
                resident.append(sum(one.memory_info().rss for one in crawlers))
            time.sleep(0.25)
        crawl.result()
    return Run(len(shop.products), cpu_seconds() - start), resident


def check_prices(home: Home, shop: Shop) -> None:
    """Every product's page must have been read once, and no page or card wrongly."""
    files = str(home.path / "lake/**/observations-*.parquet")
    read = duckdb.execute("SELECT kind, url, price FROM read_parquet(?)", [files]).fetchall()
    true = {(shop.origin + product.path, product.price) for product in shop.products}
    on_pages = sorted((url, price) for kind, url, price in read if kind == "page")
    if (wrong := {(url, price) for _, url, price in read} - true) or on_pages != sorted(true):
        sys.exit(f"{len(on_pages)} of {len(true)} pages were read. Wrong: {list(wrong)[:5]}")


def peer(folder: Path, shop: Shop) -> Run:
    items, pages = folder / "items.jsonl", len(shop.products)
    spider = Path(__file__).with_name("crawl_peer.py")
    command = [sys.executable, "-m", "scrapy", "runspider", spider, "-a", f"start={shop.origin}/"]
    settings = f"""LOG_LEVEL=ERROR DOWNLOAD_DELAY=0 COOKIES_ENABLED=0
        HTTPPROXY_ENABLED=0 TELNETCONSOLE_ENABLED=0 REMOTE_CONTROL_ENABLED=0
        CONCURRENT_REQUESTS={CONCURRENCY} CONCURRENT_REQUESTS_PER_DOMAIN={CONCURRENCY}"""
    command += ["-O", items, *(f"--set={one}" for one in settings.split())]
    start = cpu_seconds()
    subprocess.run(command, check=True, cwd=folder)  # Away from scrapy.cfg and our settings.
    run = Run(items.read_bytes().count(b"\n"), cpu_seconds() - start)
    if run.pages < pages:
        sys.exit(f"The peer read {run.pages} of {pages} pages.")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=7000, help="how many products")
    size = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as scratch, serve(folder := Path(scratch), size) as shop:
        home = Home(folder / "home")
        print("Crawling with pricelake", file=sys.stderr)
        run, resident = ours(home, shop)
        check_prices(home, shop)
        stored = sum(file.stat().st_size for file in home.path.rglob("*.parquet"))
        print("Crawling with the peer", file=sys.stderr)
        theirs = peer(folder, shop)
    fifth = len(resident) // 5 + 1
    early, late = max(resident[:fifth]) / 1e6, max(resident[-fifth:]) / 1e6
    notes = (
        f"every price right; {early:.0f} MB of memory in the first fifth, {late:.0f} MB in the "
        f"last; {stored / run.pages / 1000:.1f} kB stored a page"
    )
    print_table(
        {
            "Crawler": "pricelake" if one is run else "Scrapy and extruct",
            "Product pages": one.pages,
            "A CPU-second": f"{one.rate:.1f}",
            "Ours to it": "" if one is run else f"{run.rate / one.rate:.2f}",
            "Notes": note,
        }
        for note, one in ((notes, run), (PEER, theirs))
    )


if __name__ == "__main__":
    main()
