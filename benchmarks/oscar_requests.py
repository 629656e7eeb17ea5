"""Requests for each 1,000 offers of a stock django-oscar shop, as its own log counts them.

python -m benchmarks.oscar_requests [--offers N]

uv gives the shop an environment of its own. It is taken from $UV, or else from PATH.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from random import Random

import duckdb

from benchmarks import DATA, Row, print_table
from pricelake import pipeline
from pricelake.lake.home import Home

HERE = Path(__file__).parent
CHANGED = 0.1


@contextmanager
def serve(folder: Path, offers: list[dict[str, str]], port: str) -> Iterator[str]:
    """Yields the shop's URL."""
    with (folder / "offers.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, offers[0])
        writer.writeheader()
        writer.writerows(offers)
    command = [os.environ.get("UV", "uv"), "run", "--quiet", "--script", HERE / "oscar_shop.py"]
    command += [folder / "offers.csv", "--state", folder, "--port", port]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as shop:
        try:
            if not (url := shop.stdout.readline().strip()):
                sys.exit("The Oscar shop did not start.")
            yield url
        finally:
            shop.terminate()


def counted(name: str, folder: Path, offers: int, right: int, before: int = 0) -> Row:
    requests = len((folder / "requests.log").read_text().splitlines()) - before
    return {
        "Crawl": name,
        "Offers": offers,
        "Prices right": right,
        "Requests": requests,
        "For each 1,000 offers": round(1000 * requests / offers),
    }


def truth(folder: Path, url: str) -> set[tuple[str, Decimal]]:
    rows = map(json.loads, (folder / "truth.jsonl").read_text().splitlines())
    return {(url + row["path"][1:], Decimal(row["price"])) for row in rows}


def ours(home: Home) -> set[tuple[str, Decimal]]:
    pipeline.validate(home, pipeline.crawl(home, "oscar"))
    pipeline.build(home)
    with duckdb.connect(home.warehouse, read_only=True) as warehouse:
        return set(warehouse.sql("SELECT url, price FROM offers WHERE fresh").fetchall())


def peer(folder: Path, url: str) -> set[tuple[str, Decimal]]:
    command = [sys.executable, "-m", "scrapy", "runspider", HERE / "oscar_peer.py"]
    settings = """LOG_LEVEL=ERROR DOWNLOAD_DELAY=0 COOKIES_ENABLED=0 HTTPPROXY_ENABLED=0
        TELNETCONSOLE_ENABLED=0 REMOTE_CONTROL_ENABLED=0"""
    command += ["-a", f"start={url}", "-O", "items.jsonl"]
    subprocess.run(
        [*command, *(f"--set={one}" for one in settings.split())], check=True, cwd=folder
    )
    items = map(json.loads, (folder / "items.jsonl").read_text().splitlines())
    return {(one["url"], Decimal(one["price"].lstrip("$").replace(",", ""))) for one in items}


def rows(folder: Path, offers: list[dict[str, str]]) -> Iterator[Row]:
    home, count = Home(folder / "home").make(), len(offers)
    with serve(folder, offers, "0") as url:
        site = f"start_urls: [{url}]\ncurrency: USD\nthrottle: {{delay: 0}}\n"
        (home.sites / "oscar.yaml").write_text(site)
        yield counted("pricelake's walk", folder, count, len(ours(home) & truth(folder, url)))
    for offer in Random(0).sample(offers, round(CHANGED * count)):
        offer["price"] = str(Decimal(offer["price"].lstrip("$").replace(",", "")) + 1)
    with serve(folder, offers, url.rstrip("/").rpartition(":")[2]):
        true = truth(folder, url)
        yield (refresh := counted("pricelake's refresh", folder, count, len(ours(home) & true)))
        right = len(peer(folder, url) & true)
        yield counted("Scrapy, each time", folder, count, right, refresh["Requests"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--offers", type=int, help="how many, if not all")
    most = parser.parse_args().offers
    with (DATA / "matching/abt_buy/b.csv").open(newline="", encoding="utf-8") as file:
        offers = [row for row in csv.DictReader(file) if row["price"]][:most]
    with tempfile.TemporaryDirectory() as folder:
        print_table(rows(Path(folder), offers))


if __name__ == "__main__":
    main()
