"""A crawl that is killed, and the one after it."""

import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from pricelake.config.site_files import load_site
from pricelake.lake import batches, catalogue
from pricelake.lake.batch_writer import BatchWriter
from pricelake.spiders.crawl import crawl
from tests.shop_server import Reply, ShopServer, links, product, redirect, rows, write_site

COUNT = 12
# Every answer is then stored before the next request, so the test need not wait for a checkpoint.
EAGER = "from pricelake.spiders import pipelines; pipelines.CHECKPOINT_SECONDS = (0, 0)"


@pytest.mark.parametrize("victim", ["caller", "crawler"])
def test_a_killed_crawl_resumes_and_no_offer_is_lost_or_doubled(home, at_start_up, victim):
    at_start_up(EAGER)
    stalled, killed = threading.Event(), threading.Event()

    def serve(path):
        if path == "/item-9" and not killed.is_set():
            stalled.set()
            killed.wait()
        return Reply(product(path), headers={"ETag": '"v1"'}) if path in items else None

    items = [f"/item-{n:x}" for n in range(COUNT)]
    pages = {"/": links("/item-old", "/item-gone", *items), "/item-old": redirect(items[0])}
    with ShopServer(pages | {"/item-gone": Reply(status=404)}, serve) as shop:
        write_site(home, shop.url, throttle={"delay": 0, "concurrency": 1})
        code = (
            "import sys, pricelake.spiders.crawl as c, pricelake.lake.home as h;"
            "c.crawl(h.Home(sys.argv[1]), 'shop')"
        )
        with subprocess.Popen([sys.executable, "-c", code, home.path]) as caller:
            assert stalled.wait(120)
            (caller if victim == "caller" else psutil.Process(caller.pid).children()[0]).kill()
        killed.set()
        killed_at, before = datetime.now(UTC), set(shop.paths)
        shop.visits.clear()
        batch_id = crawl(home, "shop")

    observed = {row["name"]: row["observed_at"] for row in rows(home, batch_id, "observations")}
    manifest = catalogue.find(home.lake, batch_id).manifest
    assert (sorted(observed), manifest.counts["observations"]) == (items, COUNT)
    assert manifest.complete
    assert "resumed" in manifest.notes[0]
    again = before & set(shop.paths) - {"/", "/robots.txt"}
    assert again <= {"/item-7", "/item-8", "/item-9"}
    assert observed["/item-1"] < killed_at < observed["/item-9"]
    fetches = {row["url"].removeprefix(shop.url): row for row in rows(home, batch_id, "fetches")}
    assert (fetches["/item-1"]["etag"], fetches["/item-gone"]["outcome"]) == ('"v1"', "gone")

    listed = [batches.folder(batch.id) for batch in catalogue.read(home.lake)]
    assert {key.rpartition("/")[0] for key in home.lake.keys("batches")} == set(listed)
    assert len(listed) == (1 if victim == "caller" else 2)
    assert not home.lake.keys("unfinished")


def test_only_recent_answers_of_a_crawl_that_was_cut_off_or_long_are_used(home):
    def unfinished(path, *, ran, ago, failed):
        writer, url = BatchWriter(home.lake, load_site(home, "shop")), shop.url + path
        at = datetime.now(UTC) - timedelta(minutes=ago)
        writer.fetched(f"{url}-first", at - timedelta(minutes=ran), "gone", status=404)
        writer.store_reply(url, at, "text/html", product(path, "1.00").encode())
        writer.fetched(url, at, "product", status=200)
        parts = writer.flush("replies") + writer.flush("fetches")
        if failed:
            writer.commit(kind="crawl", scope="site", whole=True, complete=False, error="down")
        home.lake.put(f"unfinished/site=shop/{writer.batch_id}", b"")
        return parts

    paths = ["/recent", "/old", "/long", "/failed-soon", "/failed-late", "/damaged"]
    with ShopServer({"/": links(*paths)} | {path: product(path, "2.00") for path in paths}) as shop:
        write_site(home, shop.url)
        unfinished("/recent", ran=1, ago=50, failed=False)
        unfinished("/old", ran=1, ago=70, failed=False)
        unfinished("/long", ran=600, ago=500, failed=False)
        unfinished("/failed-soon", ran=5, ago=1, failed=True)
        unfinished("/failed-late", ran=15, ago=1, failed=True)
        home.lake.put(unfinished("/damaged", ran=1, ago=1, failed=False)[0], b"PAR1")
        batch_id = crawl(home, "shop")

    resumed = {row["name"] for row in rows(home, batch_id, "observations") if row["price"] == 1}
    assert resumed == {"/recent", "/long", "/failed-late"}
    assert set(shop.paths) & set(paths) == set(paths) - resumed
