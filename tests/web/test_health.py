"""The Sites page, `site_health` and `status` tell the same truth. Batches and their reports."""

import csv
import html
import re
import tarfile
from pathlib import Path

import duckdb
import pytest
from fastapi.testclient import TestClient

from pricelake import pipeline
from pricelake.core.errors import PricelakeError
from pricelake.lake import audit_log, batches, catalogue, jobs, running_crawls
from pricelake.lake.home import Home
from pricelake.spiders.crawl import crawl_lease
from pricelake.web.access import TokenLogin
from pricelake.web.app import create_app
from tests.batches import ask, doubtful, land, land_clean
from tests.shop_server import Reply, ShopServer, listing, product, publish, write_site

JUG = {"name": "Jug", "sku": "j", "url": "https://shop.example/j", "price": 5}
NOWHERE = "https://shop.example/"


def client_of(home, *, editor=False):
    app, login = create_app(home), TokenLogin(0)
    app.add_middleware(login)
    client = TestClient(app)
    if editor:
        client.get("/", params={"token": login.token})
    return client


def states(home, cli):
    """By site, having checked that the API and `status` agree."""
    said = {one["site"]: one["state"] for one in client_of(home).get("/api/sites").json()["sites"]}
    table = cli("status").out
    assert all(re.search(rf"^{site} +{state} ", table, re.M) for site, state in said.items()), table
    return said


def in_mart(home):
    return dict(ask(home, "SELECT site, state FROM site_health"))


def test_a_broken_file_and_its_fix_show_at_once(home, cli):
    write_site(home, NOWHERE)
    land_clean(home, "shop", [JUG])
    pipeline.build(home)
    write_site(home, NOWHERE, max_pages="hunter2")
    assert states(home, cli) == {"shop": "bad site file"}
    assert "max_pages" in client_of(home, editor=True).get("/sites").text
    pipeline.build(home)
    assert in_mart(home) == {"shop": "bad site file"}
    assert "Site shop has a bad site file" in cli("alerts").err
    for path in ("/sites", "/api/sites", "/sites.csv"):
        assert "hunter2" not in client_of(home).get(path).text
    write_site(home, NOWHERE)
    assert states(home, cli) == {"shop": "ok"}


def test_a_first_crawl_shows_while_it_runs_and_when_it_is_cut_off(home, cli):
    write_site(home, NOWHERE)
    with crawl_lease(home.lake, "shop"):
        running_crawls.record(home.lake, batches.new_batch_id("shop"), "7 offers read")
        assert "7 offers read" in client_of(home).get("/sites").text
        assert re.search("shop is being crawled, since .*: 7 offers read", cli("status").out)
    with crawl_lease(home.lake, "shop"):  # As `teach` takes it.
        assert "Crawling" not in client_of(home).get("/sites").text
        pipeline.build(home)
    assert states(home, cli) == in_mart(home) == {"shop": "incomplete"}
    land_clean(home, "shop", [JUG])
    pipeline.build(home)
    assert states(home, cli) == in_mart(home) == {"shop": "ok"}


@pytest.mark.slow
def test_crawls_that_were_cut_short_and_a_negative_price(home, cli, caplog):
    caplog.set_level("INFO")
    cards = [(f"/p/{n}", f"Kettle {n}", f"1{n}.00") for n in range(5)]
    pages = {link: product(name, price) for link, name, price in cards}
    pages |= {"/": listing(*cards, also=["/sale"]), "/sale": listing(*cards[::-1])}
    with ShopServer(pages) as shop:
        publish(home, pipeline.crawl(home, write_site(home, shop.url, "capped", max_pages=4)))
        shop.pages["/p/0"] = product("Kettle 0", "-10.00")
        pipeline.validate(home, pipeline.crawl(home, write_site(home, shop.url, "whole")))
        shop.pages["/p/0"] = Reply(status=400)
        publish(home, pipeline.crawl(home, write_site(home, shop.url, "faulty")))
        pipeline.build(home)
    assert dict(re.findall(r"(\w+): (\d+) offers read", caplog.text))["whole"] == "5"
    expected = {"capped": "incomplete", "faulty": "incomplete", "whole": "ok"}
    assert states(home, cli) == in_mart(home) == expected
    page = client_of(home).get("/sites").text
    assert "stopped at max_pages" in page
    assert "/p/0: HTTP 400" in page
    rejected = ask(home, "SELECT reason, price::INT, currency FROM quarantine")
    assert rejected == [("a negative amount, -10", -10, "EUR")]
    (home.sites / "whole.yaml").unlink()
    assert states(home, cli)["whole"] == "no site file"


def test_a_report_has_the_status_that_its_batch_has_now(home):
    with pytest.raises(pipeline.BatchHeld):
        pipeline.validate(home, batch_id := land(home, "shop", [JUG], blocked="a bot wall"))
    path = f"sites/shop/{batch_id}.html"
    for decide, status in ((pipeline.accept, "published"), (pipeline.retract, "retracted")):
        decide(home, batch_id)
        served = client_of(home).get(f"/data-docs/{path}").text
        for page in (served, (home.data_docs / path).read_text()):
            assert f">{status}</span></h1>" in page
            assert "pricelake accept" not in page
            assert "blocked: a bot wall" in page
        assert f">{status}</span>" in (home.data_docs / "index.html").read_text()


def test_a_report_of_format_1_is_put_in_plain_words(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "lake/format-1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    home = Home(next(tmp_path.rglob("batches")).parents[1])
    held = [one for one in catalogue.read(home.lake) if one.hold_reasons][-1]
    page = client_of(home).get(f"/data-docs/sites/{held.manifest.site}/{held.id}.html").text
    assert f">{held.status}</span></h1>" in page
    assert "100% of rows pass" in page
    assert not re.search("% (not )?null|pricelake accept", page)


def test_quarantine_filters_by_batch_and_links_its_urls(web):
    [batch] = web.get("/api/batches?site=gamma").json()["rows"]
    only = {"batch": batch["batch_id"]}
    assert web.get("/api/quarantine", params=only).json()["total"] == 30
    page = web.get("/quarantine", params=only).text
    assert 'href="https://gamma.example/g1"' in page
    assert "beta.example" not in page
    for path, count in (("/quarantine.csv", 30), ("/batches.csv", 1), ("/sites.csv", 4)):
        text = web.get(path, params=only | {"limit": 2}).content.decode("utf-8-sig")
        assert len(rows := list(csv.DictReader(text.splitlines()))) == count
        assert "gamma" in {row["site"] for row in rows}


def test_what_cannot_be_decided_or_crawled_is_refused(home):
    failed, editor = land(home, "shop", [], error="down"), client_of(home, editor=True)
    write_site(home, NOWHERE, "broken", max_pages=0)
    write_site(home, NOWHERE, "imported", start_urls=[])
    for path, words in {
        f"/batches/{failed}/accept": "it is failed",
        f"/batches/{failed}/delete": "accept",
        "/batches/--help/retract": "not a batch id",
        "/sites/broken/crawl": "max_pages",
        "/sites/imported/crawl": "to crawl",
        "/sites/unknown/crawl": "no site file",
    }.items():
        reply = editor.post(path)
        assert reply.is_client_error, path
        assert words in reply.text, path
    assert home.lake.keys(jobs.FOLDER) == audit_log.read(home.lake) == []


def test_a_batch_held_for_doubt_leads_to_pointing_and_to_no_shell(home):
    rows = [doubtful(JUG | {"sku": f"j{n}", "url": f"{NOWHERE}j{n}?a&b"}) for n in range(6)]
    with pytest.raises(PricelakeError, match="pricelake teach"):
        pipeline.validate(home, held := land(home, "shop", rows))
    pipeline.build(home)
    editor = client_of(home, editor=True)
    for path in ("/sites", "/data-docs/index.html", f"/data-docs/sites/shop/{held}.html"):
        page = editor.get(path).text
        assert ("teach it." in page, "pricelake teach" in page) == (True, False), path
    link = re.search(r'href="([^"]*)">Point at the right price', editor.get("/sites").text)[1]
    assert held in link
    assert editor.get(html.unescape(link)).status_code == 200


def test_a_warehouse_from_before_an_upgrade_asks_for_a_build(home):
    land_clean(home, "shop", [JUG])
    pipeline.build(home)
    with duckdb.connect(home.warehouse) as db:
        db.execute("DROP TABLE match_review; DROP TABLE price_position; DROP TABLE deals")
        db.execute("CREATE OR REPLACE TABLE offers AS SELECT * EXCLUDE shipping_cost FROM offers")
    editor, reader = client_of(home, editor=True), client_of(home)
    for path in ("/", "/trends", "/deals", "/deals.csv", "/matches", "/position"):
        for client in (editor, reader):
            page = client.get(path).text
            assert "A build is needed" in page, path
            assert ('action="/build"' in page) == (client is editor), path
    assert reader.get("/api/deals").status_code == 503
