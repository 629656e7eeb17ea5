"""A site that was crawled hourly: its files, and what its catalogue costs, before and after."""

import argparse
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from unittest.mock import patch

from benchmarks import Row, print_table
from benchmarks.cost import cost_of
from benchmarks.made_up_lake import pass_gate
from pricelake.config.site_files import site_or_default
from pricelake.core.offer import Offer, Reading
from pricelake.lake import batches, catalogue
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.maintenance import maintain

OFFERS = 20


def land(home: Home, at: datetime) -> None:
    writer = BatchWriter(home.lake, site_or_default(home, "shop"), f"{batches.timestamp(at)}-shop")
    for n in range(OFFERS):
        url, price = f"https://shop.example/{n}", Decimal(5 + (n + at.day) % 7)
        offer = Offer(name=f"Thing {n}", url=url, price=price, currency="EUR")
        writer.observe(Reading(offer=offer, kind="page", extractor="made up"), at, url)
        writer.fetched(url, at, "product", status=200)
    writer.commit(kind="crawl", scope="site", whole=True, complete=True)
    pass_gate(home.lake, writer.batch_id, at)


def measure(home: Home, label: str) -> Row:
    lake = home.lake
    sizes = [path.stat().st_size for path in home.path.rglob("*") if path.is_file()]
    seconds = cost_of(catalogue.read, lake).cpu_seconds
    with patch.object(lake, "open", wraps=lake.open) as opened:
        catalogue.read(lake)
    return {
        "Lake": label,
        "Files": len(sizes),
        "MB": f"{sum(sizes) / 1e6:.1f}",
        "Reads for the catalogue": opened.call_count,
        "Its CPU seconds": f"{seconds:.2f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=3000)
    count, now = parser.parse_args().batches, datetime.now(UTC)
    with tempfile.TemporaryDirectory(prefix="pricelake-") as folder:
        home = Home(folder).make()
        for hours in range(count, 0, -1):
            land(home, now - timedelta(hours=hours))
        before = measure(home, f"{count:,} batches")
        began = time.process_time()
        for days in (0, 1):
            maintain(home, now + timedelta(days=days)).check()
        print(f"Maintenance took {time.process_time() - began:.1f} CPU seconds", file=sys.stderr)
        print_table([before, measure(home, "Packed")])


if __name__ == "__main__":
    main()
