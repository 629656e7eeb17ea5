"""My position, over the report's market, whose figures were worked out by hand."""

import csv
import html
import io
import re
from contextlib import contextmanager
from datetime import UTC, datetime

import duckdb
import openpyxl
import pytest
from fastapi.testclient import TestClient

from pricelake import job_runner
from pricelake.lake import audit_log, jobs, journal
from pricelake.lake.home import Home
from pricelake.web.access import TokenLogin
from pricelake.web.app import create_app
from tests.batches import ask, copy
from tests.pricing.market import FORMULA, build_market

PRIVATE = re.compile(r"41\.37|61\.73|\b7,?351\b|45\.51|[Mm]argin|[Ss]uggest(ed|ions<)")
"""Costs, units sold, and the price that the kettle's least margin allows."""


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    return build_market(Home(tmp_path_factory.mktemp("position")).make())


@contextmanager
def editing(home):
    """An editor's client, whose jobs wait until a test runs them."""
    app = create_app(home)
    app.add_middleware(login := TokenLogin(1))
    app.state.background.start = lambda job, files: jobs.submit(home.lake, job, files)
    with TestClient(app) as client:
        client.get("/", params={"token": login.token}, follow_redirects=False)
        yield client


@pytest.fixture(scope="module")
def editor(market):
    with editing(market) as client:
        yield client


@pytest.fixture(scope="module")
def viewer(market):
    return TestClient(create_app(market))


def links(page, pattern):
    return [html.unescape(link) for link in re.findall(rf'href="({pattern})"', page.text)]


def table(client, path, *columns, nth=-1):
    """From the CSV that a page links to."""
    file = client.get(links(client.get(path), r'[^"]+\.csv[^"]*')[nth])
    rows = csv.DictReader(io.StringIO(file.content.decode("utf-8-sig")))
    return [tuple(row[name] for name in columns) for row in rows]


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page.text)).split())


def sku_path(market, sku):
    [(offer_id,)] = ask(market, "SELECT offer_id FROM price_position WHERE sku = ?", sku)
    return f"/position/skus/{offer_id}"


@pytest.mark.parametrize(
    ("query", "skus"),
    [
        ("", "T K G 007 M"),
        ("brand=burr&category=&standing=", "G M"),
        ("category=Kitchen&sort=cheapest", "G K T"),
        ("brand=Burr&category=kitchen", "G"),
        ("standing=cheapest", "G"),
        ("standing=between", "K"),
        ("standing=dearest", "T"),
        ("standing=uncompared", "007 M"),
        ("q=+007", "007"),
        ("sort=change", "K T G 007 M"),
        ("sort=margin", "K T G 007 M"),
        ("sort=sold", "K 007 G M T"),
    ],
)
def test_the_page_and_its_csv_have_the_chosen_skus(market, editor, query, skus):
    shown = links(editor.get(f"/position?{query}"), r"/position/skus/\d+")
    assert shown == [sku_path(market, sku) for sku in skus.split()]
    one_page = f"/position?{query}&limit=1&offset=1"
    assert table(editor, one_page, "sku") == [(sku,) for sku in skus.split()]


def test_the_summary_follows_the_filters_and_the_tabs_keep_them(viewer):
    assert "Your index 98.8 +1.1 in a week" in words(viewer.get("/position"))
    page = viewer.get("/position?brand=Brewline")
    assert "Your index 109.8" in words(page)
    assert "Cheapest or level 0 In between 1 Dearest 1 Not compared 0" in words(page)
    assert "$120.00 $99.00 acme $99.50 3 of 3 120.6" in words(page)
    assert links(page, r'/position/map[^"]*') == ["/position/map?brand=Brewline"]


@pytest.mark.parametrize("text", ["<i>'%\\", "\0", "$1"])
def test_a_filter_that_fits_nothing_is_kept_as_text(editor, text):
    for path in ("", "/map", "/gaps", "/suggestions"):
        page = editor.get(
            f"/position{path}", params=dict.fromkeys(("brand", "category", "q"), text)
        )
        assert page.status_code == 200
        assert "<i>" not in page.text
        assert not links(page, r"/position/skus/\d+")
        assert words(page).count(text) == 2


def test_a_sku_leads_to_each_rivals_offer_and_why_it_does_not_count(market, viewer):
    path = sku_path(market, "K")
    assert table(viewer, path, "site", "landed_price", "above_yours", "reason") == [
        ("acme", "40.0000", "-0.2", ""),
        ("index", "60.0000", "0.2", ""),
        ("swiss", "", "", "no exchange rate"),
    ]
    page = viewer.get(path)
    assert "https://acme.example/K" in links(page, 'https[^"]+')
    for said in ("acme under MAP", "20% cheaper", "$55.00 $5.00 $60.00 20% dearer", "CHF30.00"):
        assert said in words(page)
    assert (f"'{FORMULA}",) in table(viewer, sku_path(market, "T"), "rival_name")
    assert "No rival is known" in viewer.get(sku_path(market, "007")).text
    assert viewer.get("/position/skus/0").status_code == 404
    assert viewer.get(f"/position/skus/{10**40}").status_code == 400


def test_suggestions_violations_and_gaps(editor):
    assert table(editor, "/position/suggestions?brand=Brewline", "sku", "suggested_price") == [
        ("T", "99.0000"),
        ("K", "45.5100"),
    ]
    assert ("007", "no rival price") in table(
        editor, "/position/suggestions?show=all", "sku", "reason"
    )
    assert table(editor, "/position/map", "sku", "site", "map", "price") == [
        ("K", "acme", "45.0000", "40.0000")
    ]
    assert "No offer is under" in editor.get("/position/map?brand=Burr").text
    assert ("swiss", "no exchange rate", "1") in table(
        editor, "/position/gaps", "site", "reason", "offers", nth=0
    )
    assert table(editor, "/position/gaps", "sku", "site", "reason") == [
        ("007", "mine", "no match"),
        ("K", "swiss", "no exchange rate"),
        ("M", "acme", "sold out"),
    ]
    for query in ("site=acme", "reason=sold+out", "category=Baking"):
        assert table(editor, f"/position/gaps?{query}", "sku") == [("M",)]


def test_nothing_that_a_viewer_can_reach_is_private(market, viewer, editor):
    seen, waiting = set(), {"/position"}
    while waiting:
        seen.add(path := waiting.pop())
        page = viewer.get(path)
        assert page.status_code == 200, path
        assert not PRIVATE.search(page.text), path
        assert 'method="post"' not in page.text, path
        waiting |= set(links(page, '/position[^"]*')) - seen
    assert len(seen) > 20
    for path in ("/position", "/position/skus.csv", sku_path(market, "K")):
        assert PRIVATE.search(editor.get(path).text)
    private = ("?sort=margin", "?sort=sold", "/skus.csv?sort=margin")
    for path in (*private, "/suggestions", "/suggestions.csv"):
        assert viewer.get(f"/position{path}").status_code == 403
    for path in ("report", "prices", "rates"):
        assert viewer.post(f"/position/{path}").status_code == 403


def job_of(reply):
    return reply.url.path.rpartition("/")[2]


@pytest.mark.slow
def test_a_viewer_gets_only_a_report_with_nothing_private(market, viewer, editor):
    plain, full = (
        job_of(editor.post("/position/report", data={"days": 30, "contents": contents}))
        for contents in ("open", "costs")
    )
    assert job_of(editor.post("/position/report", data={"days": 30})) == plain != full
    assert len(audit_log.read(market.lake)) == 2
    assert table(editor, "/activity", "job_id") == [(full,), (plain,)]
    assert viewer.get("/activity.csv").status_code == 403
    assert viewer.get(f"/position/files/{plain}").status_code == 404
    for job in (plain, full):
        assert job_runner.run(market, job).state == "success"

    def cells(client, job):
        book = openpyxl.load_workbook(io.BytesIO(client.get(f"/position/files/{job}").content))
        return {value for sheet in book for row in sheet.values for value in row}

    assert {41.37, 45.51} <= cells(editor, full)
    assert {41.37, 45.51, "Your index"} & cells(viewer, plain) == {"Your index"}
    assert viewer.get(f"/position/files/{full}").status_code == 403
    assert links(viewer.get("/position/report"), '/position/files/[^"]+') == [
        f"/position/files/{plain}"
    ]
    assert editor.post("/position/report", data={"days": 0}).status_code == 400
    assert editor.get("/position/files/nothing").status_code == 404


def test_the_activity_and_the_reports_read_only_the_newest_of_the_audit_log(market, tmp_path):
    home = copy(market, tmp_path)
    home.lake.delete_folder(audit_log.FOLDER)
    home.lake.put(f"{audit_log.FOLDER}/20200101T000000000000Z.parquet", b"Reading this fails.")
    old = {"at": datetime.now(UTC) - 2 * jobs.KEPT, "user": "ann", "action": "Change 0"}
    journal.append(home.lake, audit_log.FOLDER, [old], audit_log.SCHEMA)
    for n in range(1, 4):
        audit_log.record(home.lake, "ann", f"Change {n}")
    with editing(home) as editor:
        page = editor.get("/activity", params={"limit": 2, "offset": 1}).text
        assert re.findall(r"Change (\d)", page) == ["2", "1"]
        assert "offset=3" in page
        assert editor.get("/position/report").status_code == 200


def test_the_prices_to_upload_are_for_editors(market, tmp_path):
    home = copy(market, tmp_path)
    with editing(home) as editor:
        job = job_of(editor.post("/position/prices", data={"form": "csv"}))
        assert job_runner.run(home, job).state == "success"
        assert "K,45.51,USD" in editor.get(f"/position/files/{job}").text
        assert TestClient(create_app(home)).get(f"/position/files/{job}").status_code == 403

        assert "Write the file" in editor.get("/position/suggestions").text
        home.pricing_rules.write_text("rules: [{name: other, target: median}]")
        assert "Build now" in editor.get("/position/suggestions").text
        home.pricing_rules.write_text("rules: [{name: other, target: median, by: much}]")
        page = editor.get("/position/suggestions").text
        assert "much" in page
        assert "Write the file" not in page


def test_without_a_catalogue_or_its_tables(web, market, tmp_path):
    for path in ("", "/map", "/gaps"):
        assert "no catalogue of yours" in web.get(f"/position{path}").text
    home = copy(market, tmp_path)
    with duckdb.connect(home.warehouse) as db:
        db.execute("DROP TABLE price_position")
    assert "before an upgrade" in TestClient(create_app(home)).get("/position").text
