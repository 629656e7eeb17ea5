"""Users' own suites, as Great Expectations saves them."""

import html
import json
import random
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import great_expectations as gx
import pandas as pd
import pyarrow.parquet as pq
import pytest
from great_expectations import expectations as gxe
from great_expectations.expectations.row_conditions import Column

from pricelake import site_changes
from pricelake.config.site_files import site_or_default
from pricelake.core.offer import OFFER_FIELDS, Offer, Reading
from pricelake.expectations import runner, suite_files, user_checks
from pricelake.expectations.validate import validate
from pricelake.lake import batches, shared_home
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from tests.batches import ask, land, land_clean

EXAMPLE = Path(__file__).parents[2] / "examples" / "expectations"
CHEAP = gxe.ExpectColumnValuesToBeBetween(column="price", max_value=100)


def save(home, *expectations, name="mine.json", **more):
    suite = gx.ExpectationSuite("mine", expectations=[one.copy() for one in expectations], **more)
    (path := home.expectations / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(suite.to_json_dict()))
    return path


def mugs(*prices, **fields):
    return [
        {"name": f"Mug {n}", "url": f"https://shop.example/{n}", "price": price} | fields
        for n, price in enumerate(prices)
    ]


def judged(home, rows, site="shop", **facts):
    """The quarantined rows' reasons, why the batch is held, and its report."""
    return verdict_of(home, land(home, site, rows, **facts))


def verdict_of(home, batch_id):
    verdict, reasons = validate(home, batch_id), {}
    if verdict.quarantined:
        table = pq.ParquetFile(home.lake.open(batches.key(batch_id, "quarantine.parquet"))).read()
        reasons = {row["row"]: row["reason"] for row in table.to_pylist()}
    assert len(reasons) == verdict.quarantined
    report = home.lake.read(batches.key(batch_id, "report.html")).decode()
    assert "<script" not in report
    return reasons, verdict.reasons, html.unescape(report)


def test_the_example_quarantines_a_row_and_holds_a_batch(home, cli, tmp_path):
    shutil.copytree(EXAMPLE, home.expectations)
    file = tmp_path / "prices.csv"
    rows = "a,Steel,Kettles,19.99\nb,Glass,Kettles,1.99\nc,Spoon,Cutlery,1.50\nd,Pot,Pots,40\n"
    file.write_text(f"sku,name,category,price\n{rows}")
    cli("import", file, "--site", "shop", "--currency", "USD")
    assert ask(home, "SELECT sku FROM offers ORDER BY 1") == [("a",), ("c",), ("d",)]
    assert ask(home, "SELECT sku, reason FROM quarantine") == [
        (
            "b",
            "expectations/prices.json: A kettle costs at least 19.99. "
            "(price is 1.99, category is 'Kettles')",
        )
    ]
    file.write_text("sku,name,price\nx,Urn,1999\ny,Vat,4000\n")
    ran = cli("import", file, "--site", "cents", "--currency", "USD", code=1)
    assert "expectations/prices.json: The median price is from 5 to 500" in ran.err
    assert "found 2999.5" in cli("status").out
    assert ask(home, "SELECT count(*) FROM offers") == [(3,)]


def test_a_suite_from_a_file_context_runs_for_its_site_alone(home, tmp_path, monkeypatch):
    monkeypatch.setenv("GX_ANALYTICS_ENABLED", "false")
    context = gx.get_context(mode="file", project_root_dir=tmp_path / "project")
    context.suites.add(gx.ExpectationSuite("cheap", expectations=[CHEAP.copy()]))
    shutil.copytree(tmp_path / "project/gx/expectations", home.expectations / "shop")
    rows = mugs(5, 500, -1, 6, 7, name="<script>")
    reasons, held, report = judged(home, rows)
    assert (sorted(reasons), held) == ([1, 2], [])
    assert reasons[1].startswith("expectations/shop/cheap.json: expect_column_values_to_be_between")
    assert "1 of 4 rows fail" in report
    assert reasons[1] in report
    assert list(judged(home, rows, "other")[0]) == [2]


@pytest.mark.parametrize("seed", range(3))
def test_chunks_give_what_the_library_gives_for_the_whole(home, monkeypatch, seed):
    monkeypatch.setattr(user_checks, "ROWS_AT_ONCE", 7)
    draw = random.Random(seed)
    rows = [
        row | {"brand": draw.choice(["A", "A", "B", None]), "mpn": str(draw.randrange(60))}
        for row in mugs(*(draw.choice([5, 19.99, 19.99, 300, None]) for _ in range(20)))
    ]
    suite = [
        gxe.ExpectColumnValuesToBeInSet(column="price", value_set=[5, 19.99], mostly=0.75),
        gxe.ExpectColumnValuesToNotBeNull(column="brand", mostly=0.75),
        gxe.ExpectColumnValuesToBeUnique(column="mpn"),
        gxe.ExpectColumnValuesToBeBetween(
            column="price",
            min_value=19.99,
            row_condition=(Column("brand") == "B") & (Column("price") < 19.99),
        ),
    ]
    save(home, *suite)
    whole = runner.failures(gx.ExpectationSuite("s", [x.copy() for x in suite]), pd.DataFrame(rows))
    assert set(judged(home, rows)[0]) == {row for _, failed in whole for row in failed}


def test_mostly_severity_parameters_and_exact_amounts(home):
    save(
        home,
        gxe.ExpectColumnValuesToBeBetween(column="price", min_value=0.15, mostly=0.5),
        gxe.ExpectColumnValuesToBeNull(column="price", severity="warning"),
        gxe.ExpectTableRowCountToEqual(value=9, severity="info"),
        gxe.ExpectColumnSumToBeBetween(column="price", max_value={"$PARAMETER": "total"}),
        gxe.ExpectColumnMeanToBeBetween(
            column="price", min_value=9, row_condition=Column("currency") == "EUR"
        ),
        gxe.ExpectColumnPairValuesAToBeGreaterThanB(
            column_A="list_price", column_B="price", ignore_row_if="either_value_is_missing"
        ),
        gxe.ExpectColumnValuesToMatchRegex(column="gtin", regex="^0"),
        gxe.ExpectColumnMaxToBeBetween(column="list_price", max_value=5),
        gxe.ExpectMulticolumnSumToEqual(
            column_list=["price", "shipping"], sum_total=0.3, row_condition=Column("price") < 0.2
        ),
        gxe.ExpectColumnToExist(column="price"),
        gxe.ExpectTableColumnsToMatchSet(column_set=list(OFFER_FIELDS)),
        gxe.ExpectColumnValuesToBeOfType(column="price", type_="float64"),
        gxe.ExpectColumnValuesToBeOfType(column="name", type_="str"),
        suite_parameters={"total": 0.3},
    )
    reasons, held, report = judged(home, mugs("0.10", "0.20", shipping="0.20"))
    assert (reasons, held) == ({}, [])
    assert "1 of 2 rows fail, which `mostly` allows" in report
    assert report.count(">warning") == 2
    assert "no row meets its condition" in report
    assert "not run" not in report


def test_few_values_and_the_names_of_text_types_hold_no_batch(home):
    save(
        home,
        gxe.ExpectColumnStdevToBeBetween(column="list_price", max_value=5),
        gxe.ExpectColumnProportionOfUniqueValuesToBeBetween(column="gtin", min_value=0.9),
        gxe.ExpectColumnValuesToBeInTypeList(column="name", type_list=["str"]),
        gxe.ExpectColumnValuesToBeOfType(column="name", type_="object"),
        gxe.ExpectColumnValuesToBeOfType(column="url", type_="int"),
        gxe.ExpectColumnStdevToBeBetween(column="price", max_value=5),
        name="MINE.JSON",
    )
    first, second = mugs(5, 50)
    _, held, report = judged(home, [first | {"list_price": 9}, second])
    assert [reason.partition("column=")[2].split("'")[1] for reason in held] == ["url", "price"]
    assert "only one row has a value" in report
    assert shared_home.push(home) == ["added expectations/MINE.JSON"]


def test_a_quarantined_row_of_the_catalogue_changes_no_cost(home, cli, tmp_path):
    save(home, CHEAP)
    for rows in ("a,Mug,10,4\nb,Cup,20,5\nc,Pot,30,6", "a,Mug,1000,400\nb,Cup,21,7\nc,Pot,30,8"):
        (file := tmp_path / "mine.csv").write_text(f"sku,name,price,cost\n{rows}\n")
        cli("import", file, "--site", "mine", "--own", "--currency", "USD")
    position = "SELECT sku, price, cost FROM price_position ORDER BY sku"
    assert ask(home, position) == [("a", 10, 4), ("b", 21, 7), ("c", 30, 8)]
    cli("build", "--full")
    assert ask(home, position)[0] == ("a", 10, 4)


def test_a_card_need_not_show_a_field_and_is_no_duplicate_of_its_page(home):
    save(
        home,
        gxe.ExpectColumnValuesToNotBeNull(column="brand"),
        gxe.ExpectColumnValuesToBeUnique(column="url"),
        gxe.ExpectTableRowCountToEqual(value=4),
        gxe.ExpectColumnUniqueValueCountToBeBetween(column="brand", min_value=3),
    )
    cards = mugs(1, 2, 3, 4, kind="card", unread=frozenset({"brand", "sku"}))
    first, second = mugs(1, 2)
    pages = [first | {"brand": "A", "sku": "a"}, second | {"sku": "b"}]
    reasons, held, report = judged(home, [*cards, *cards, *pages])
    assert (list(reasons), held) == ([1, 5, 9], [])
    assert "3 of 6 rows fail, leaving out 4" in report
    assert "only part of the shop" in report


def test_a_price_that_is_refused_on_a_page_is_refused_on_its_card_later(home):
    kettles = Column("category") == "Kettles"
    save(
        home, gxe.ExpectColumnValuesToBeBetween(column="price", min_value=9, row_condition=kettles)
    )
    pages = [*mugs(2, 20, 30, category="Kettles"), mugs(0, 0, 0, 3, category="Spoons")[3]]
    assert list(judged(home, pages)[0]) == [0]
    cards = {"kind": "card", "unread": frozenset({"category"})}
    assert list(judged(home, mugs(2, 20, 30, 3, 4, **cards))[0]) == [0]
    assert list(judged(home, mugs(20, 2, 30, 3, 4, **cards))[0]) == [1]


def test_a_budgeted_crawl_is_held_only_for_what_the_whole_would_fail(home):
    save(
        home,
        gxe.ExpectTableRowCountToBeBetween(min_value=100, max_value=200),
        gxe.ExpectColumnMeanToBeBetween(column="price", max_value=1),
        gxe.ExpectColumnMaxToBeBetween(column="price", min_value=50, max_value=90),
    )

    def held(site, price):
        writer = BatchWriter(home.lake, site_or_default(home, site))
        offer = Offer(name="Mug", price=Decimal(price), currency="USD")
        writer.observe(Reading(offer=offer, kind="page", extractor="t"), datetime.now(UTC), "t")
        writer.counts["budget"] = 1
        landed = writer.commit(kind="crawl", scope="site", whole=False, complete=False)
        return verdict_of(home, landed.batch_id)[1]

    assert held("low", 5) == []
    [reason] = held("high", 95)
    assert "expect_column_max_to_be_between" in reason
    assert len(judged(home, mugs(5))[1]) == 3


def test_what_needs_too_much_memory_holds_the_batch(home, monkeypatch):
    monkeypatch.setattr(user_checks, "MAX_MB_AT_ONCE", 0)
    save(home, CHEAP, gxe.ExpectColumnValuesToBeUnique(column="name"))
    reasons, [held], _ = judged(home, mugs(1, 2, 300))
    assert list(reasons) == [2]
    assert "over the limit" in held


def test_a_hold_names_the_values_at_fault(home):
    save(
        home,
        gxe.ExpectColumnDistinctValuesToBeInSet(column="currency", value_set=["EUR"]),
        gxe.ExpectColumnDistinctValuesToContainSet(column="brand", value_set=["Acme"]),
    )
    _, [stray, absent], _ = judged(home, mugs(1, 2))
    assert "found ['USD']" in stray
    assert "did not find ['Acme']" in absent


def entry(kind, **kwargs):
    return {"type": f"expect_column_values_to_{kind}", "kwargs": kwargs}


def test_each_mistake_is_named_and_stops_nothing_else(home, cli, caplog):
    wrong = [
        (entry("be_nice", column="name"), "has no expect_column_values_to_be_nice"),
        (entry("be_null", column="cost"), "no column 'cost'"),
        (entry("be_null", column="name", mostly=7), "mostly"),
        (entry("be_null", column="name", colour=1), "colour"),
        (entry("match_regex", column="name", regex="("), "is not run"),
        (entry("be_between", column="name", min_value=1), "same type"),
        (entry("be_null", column="name", row_condition="prise > 1"), "prise"),
        (entry("match_like_pattern", column="name", like_pattern="a%"), "SQL"),
        (entry("be_between", column="price", min_value={"$PARAMETER": "low"}), "'low'"),
        (7, "`type`"),
    ]
    good = entry("be_between", column="price", max_value=9, row_condition="name != 'brand'")
    files = {
        "cut.json": ("{", "not JSON"),
        "list.json": ("[]", "not a suite"),
        "old.json": ('{"expectation_suite_name": "a", "expectations": []}', "0.x"),
    }
    home.expectations.mkdir()
    suite = {"name": "a", "expectations": [*(one for one, _ in wrong), good]}
    (home.expectations / "a.json").write_text(json.dumps(suite), encoding="utf-16")
    for name, (text, _) in files.items():
        (home.expectations / name).write_text(text, encoding="utf-8-sig")
    save(home, CHEAP, name="shpo/b.json")
    reasons, held, report = judged(home, mugs(1, 2, 10))
    assert (list(reasons), held) == ([2], [])
    expected = [(f"a.json: expectation {n} ", why) for n, (_, why) in enumerate(wrong, 1)]
    expected += [(name, why) for name, (_, why) in files.items()]
    status = cli("status").out
    for text in (caplog.text, report, status):
        for where, why in expected:
            assert any(where in line and why in line for line in text.splitlines()), (where, text)
    assert "there is no site shpo" in status


def test_suites_follow_a_renamed_site(home):
    land_clean(home, "shop", mugs(1, 2, 3), kind="import", scope="import")
    save(home, CHEAP, name="shop/a.json")
    site_changes.rename(home, "shop", "store")
    assert list(home.expectations.rglob("*")) == [
        home.expectations / "store",
        home.expectations / "store/a.json",
    ]
    (home.expectations / "store").rename(
        home.expectations / "shop"
    )  # As on a worker, until a push.
    assert list(judged(home, mugs(1, 2, 300), "store")[0]) == [2]
    assert suite_files.unused(home, ["store"]) == []


def test_push_checks_suites_and_shares_them(home, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PRICELAKE_LAKE", str(tmp_path / "lake"))
    paths = [save(home, CHEAP), save(home, CHEAP, name="shop/a.json")]
    (broken := home.expectations / "shop/b.json").write_text("{")
    assert "expectations/shop/b.json" in cli("push", code=1).err
    broken.unlink()
    cli("push")
    shared_home.pull(worker := Home(tmp_path / "worker").make())
    pulled = suite_files.of_site(worker, "shop")
    assert [path.read_bytes() for path in pulled] == [path.read_bytes() for path in paths]


def test_what_the_library_imports_late_still_works():
    script = """
import sys
from pricelake.expectations import library
library.load()
assert not {"scipy.stats", "altair", "sqlalchemy", "boto3"} & set(sys.modules)
import pandas, sqlalchemy
from great_expectations.expectations import ExpectColumnKLDivergenceToBeLessThan as Expect
from pricelake.expectations.runner import outcome
usual = {"values": ["a", "b"], "weights": [0.5, 0.5]}
expectation = Expect(column="brand", partition_object=usual, threshold=0.1)
print(outcome(expectation, pandas.DataFrame({"brand": list("aaab")})).result["observed_value"])
"""
    found = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert float(found.stdout) == pytest.approx(0.1308, abs=1e-4)
