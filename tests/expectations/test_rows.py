import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest

from pricelake.core.errors import PricelakeError
from pricelake.expectations import data_docs
from pricelake.expectations.validate import validate
from pricelake.lake import batch_writer, batches, catalogue
from pricelake.lake.schema import QUARANTINE
from tests.batches import days_ago, land, land_clean

BAD = [
    ({"name": None}, "no name"),
    ({"name": " "}, "no name"),
    ({"price": -5}, "a negative amount, -5"),
    ({"shipping": -1.5}, "a negative amount, -1.5"),
    ({"price": 4006381333931}, "an absurd amount, 4,006,381,333,931"),
    ({"currency": None}, "a price with no currency"),
    ({"currency": "XYZ"}, "unknown currency 'XYZ'"),
    ({"price_max": 4}, "price_max 4 is below price 5"),
    ({"availability": "soon"}, "unknown availability 'soon'"),
    ({"condition": "mint"}, "unknown condition 'mint'"),
    ({"url": "javascript:go()"}, "is not an http(s) URL"),
    ({"gtin": "04006381333932"}, "is not a valid GTIN-14"),
    ({"observed_at": days_ago(-2)}, "observed in the future"),
    ({"fault": "price {unclear}"}, "price {unclear}"),
    ({"name": None, "price": -1}, "a negative amount, -1; no name"),
]
GOOD = [
    {"price": None},
    {"price": 9_500_000_000, "currency": "IDR"},
    {"price_max": 5, "shipping": 0, "gtin": "04006381333931", "url": "http://127.0.0.1:80/a b"},
]


def quarantine(home, batch_id):
    table = pq.ParquetFile(home.lake.open(batches.key(batch_id, "quarantine.parquet"))).read()
    assert table.schema == QUARANTINE
    return dict(zip(table["row"].to_pylist(), table["reason"].to_pylist(), strict=True))


def test_each_bad_row_is_quarantined_once_with_its_reasons(home, monkeypatch, caplog):
    monkeypatch.setattr(batch_writer, "PART_ROWS", 4)
    monkeypatch.setattr("pricelake.expectations.rows.PARTS_AT_ONCE", 3)
    rows = [{"name": "Mug", "price": 5} | row for row in GOOD + [row for row, _ in BAD]]
    batch_id = land(home, "shop", rows)
    with caplog.at_level(logging.INFO):
        verdict = validate(home, batch_id)
    reasons = quarantine(home, batch_id)
    assert list(reasons) == list(range(len(GOOD), len(rows)))
    for reason, (_, expected) in zip(reasons.values(), BAD, strict=True):
        assert expected in reason
    assert verdict.quarantined == len(BAD)
    assert verdict.reasons[0].startswith("15 of 18 rows are in quarantine")
    assert "3 of 18 rows fail the check 'It has a name.'" in caplog.text


def test_a_bare_catalogue_passes_quietly_and_is_judged_once(home, capfd):
    batch_id = land(home, "shop", [{"name": "Mug"}], kind="import")
    verdict = validate(home, batch_id)
    assert (verdict.reasons, verdict.quarantined) == ([], 0)
    assert not home.lake.exists(batches.key(batch_id, "quarantine.parquet"))
    assert validate(home, batch_id) == verdict
    assert capfd.readouterr() == ("", "")


def test_two_prices_at_once_are_caught_across_parts(home, monkeypatch):
    monkeypatch.setattr(batch_writer, "PART_ROWS", 2)
    monkeypatch.setattr("pricelake.expectations.rows.PARTS_AT_ONCE", 3)
    others = [{"seller": "Other"}, {"variant": "red"}, {"sku": "2"}, {"observed_at": days_ago(1)}]
    rows = [{"price": 5}, *(row | {"price": 9} for row in others * 2), {"price": 6}]
    rows += [{"variant": "Blue", "price": 1}, {"variant": "blue", "price": 2}]
    batch_id = land(home, "shop", [{"name": "Mug"} | row for row in rows], kind="import")
    validate(home, batch_id)
    assert list(quarantine(home, batch_id)) == [0, 9, 10, 11]


def test_a_failed_batch_is_not_judged(home):
    batch_id = land(home, "shop", [], error="the spider crashed")
    with pytest.raises(PricelakeError, match="the spider crashed"):
        validate(home, batch_id)
    assert catalogue.find(home.lake, batch_id).verdict is None


def test_data_docs_show_every_site_and_keep_shop_text_as_text(home):
    markup = "<script>{{ 6 * 7 }}</script>"
    row = {"name": markup, "price": 1, "currency": markup, "url": markup}
    ids = [land(home, site, [row], blocked=markup, notes=[markup]) for site in "abc"]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda batch_id: validate(home, batch_id), ids))
    index = (home.data_docs / "index.html").read_text()
    for site, batch_id in zip("abc", ids, strict=True):
        link = f"sites/{site}/{batch_id}.html"
        report = home.lake.read(batches.key(batch_id, "report.html")).decode()
        assert link in index
        assert (home.data_docs / link).read_text().endswith(report.partition("</h1>")[2])
        assert "1 of 1 rows fail" in report
        assert "unknown %" not in report
        for page in (index, report):
            assert "blocked: &lt;script&gt;{{ 6 * 7 }}" in page
            assert "<script" not in page
            assert "://" not in page


def test_data_docs_keep_only_the_latest_reports(home, monkeypatch):
    monkeypatch.setattr(data_docs, "REPORTS_PER_SITE", 2)
    first = land(home, "shop", [])
    validate(home, first)
    land_clean(home, "shop", [])
    validate(home, last := land(home, "shop", []))
    assert [path.stem for path in home.data_docs.glob("sites/*/*.html")] == [last]
    assert first not in (home.data_docs / "index.html").read_text()


def test_great_expectations_is_imported_only_to_judge():
    check = "import sys, pricelake.expectations.validate\n"
    check += "assert 'great_expectations' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
