import os
from datetime import UTC, datetime
from decimal import Decimal

import duckdb
import pytest

from pricelake import maintenance
from pricelake.config.site_files import site_or_default
from pricelake.core.offer import Offer, Reading
from pricelake.lake import (
    batches,
    catalogue,
    discoveries,
    journal,
    search_log,
    url_rules,
    watchlist,
)
from pricelake.lake.batch_writer import BatchWriter
from pricelake.maintenance import maintain
from tests.batches import days_ago, judge, land_clean
from tests.lake.test_compaction import later
from tests.shop_server import publish


def crawl(home, *, commit=True):
    writer = BatchWriter(home.lake, site_or_default(home, "a"))
    writer.store_reply("https://shop.example/", datetime.now(UTC), "text/html", b"<p>")
    writer.flush("replies")
    if commit:
        writer.commit(kind="crawl", scope="site", whole=True, complete=True)
        home.lake.put(batches.key(writer.batch_id, "report.html"), b"<p>")
        publish(home, writer.batch_id)
    return writer.batch_id


def names(home, folder="batches"):
    return [key.rpartition("/")[2] for key in home.lake.keys(folder)]


def test_the_command_says_what_it_did(home, cli):
    assert cli("maintain").out == "Nothing to do.\n"
    for _ in range(3):
        land_clean(home, "a", [{"name": "Mug"}])
    assert "Batches packed: 3\n" in cli("maintain").out
    assert cli("maintain").out == "Nothing to do.\n"


def test_replies_and_reports_expire_and_leave_no_folder(home, monkeypatch):
    monkeypatch.setattr(maintenance, "REPORTS_PER_SITE", 1)
    held, old, latest = (crawl(home) for _ in range(3))
    judge(home, held, "small")
    maintain(home)
    maintain(home, later(89))
    assert names(home) == ["replies-00000.parquet", "report.html"] * 3
    maintain(home, later(91))
    assert home.lake.keys("batches") == [batches.key(one, "report.html") for one in (held, latest)]
    assert not home.lake.exists(batches.folder(old))
    assert len(catalogue.read(home.lake)) == 3


def test_what_killed_runs_left_goes_after_a_week(home):
    killed = crawl(home, commit=False)
    for number in range(1, 6):
        home.lake.put(f"builds/{number:08}/plan.json", b"{}")
    home.lake.put_json("current.json", {"build_id": "00000002", "inputs": ""})
    asides = [folder / f".{'0' * 32}.aside" for folder in (home.path, home.path / "lake/builds")]
    for path in [*asides, home.path / ".mine.aside"]:
        path.touch()
    assert str(maintain(home, later(6))) == "Nothing to do."
    maintain(home, later(8))
    assert not home.lake.exists(batches.folder(killed))
    assert [int(folder[-8:]) for folder in home.lake.folders("builds")] == [1, 2, 5]
    assert list(home.path.rglob("*.aside")) == [home.path / ".mine.aside"]


def test_task_logs_go_after_a_month(home):
    roots, old = (home.airflow / "logs", home.path / "lake/logs"), later(-31).timestamp()
    for root in roots:
        for run in ("old", "new"):
            (log := root / f"dag_id=d/run_id={run}/task_id=t/attempt=1.log").parent.mkdir(
                parents=True
            )
            log.touch()
            if run == "old":
                os.utime(log, (old, old))
    maintain(home)
    assert [path.name for root in roots for path in root.glob("*/*")] == ["run_id=new"] * 2


def test_searches_and_pages_stay_while_they_are_recent_or_recalled(home, monkeypatch):
    monkeypatch.setattr(maintenance, "RECALLED_SEARCHES", 2)
    monkeypatch.setattr(maintenance, "RECALLED_PAGES", 3)
    (home.path / "settings.yaml").write_text("log_searches: true")
    for word in "abc":
        search_log.record(home, word)
        discoveries.record(home.lake, {"run_id": word}, [{"url": word}] * 2, [{"host": word}])
    unfinished = [{"run_id": "d"}] * 9
    journal.append(home.lake, "discovery/pages", unfinished, discoveries.SCHEMAS["pages"])
    assert str(maintain(home, later(89))) == "Nothing to do."
    maintain(home, later(91))
    assert search_log.latest(home, 9) == ["b", "c"]
    assert [page["url"] for page in discoveries.read(home.lake, "pages")] == list("ccbb")
    assert len(list(discoveries.read(home.lake, "candidates"))) == 3


def test_a_merged_journal_reads_the_same(home, monkeypatch):
    monkeypatch.setattr(journal, "_GROUP_ROWS", 7)
    folder, expected = f"{url_rules.FOLDER}/site=a", []
    for now in (None, None, later(), later(), None):
        for _ in range(journal.MERGE_FROM):
            expected.append({"n": len(expected)})
            journal.append(home.lake, folder, expected[-1:], schema=None)
        maintain(home, now).check()
        assert list(journal.read(home.lake, folder)) == expected
        assert list(journal.read_backwards(home.lake, folder)) == expected[::-1]
        assert journal.count(home.lake, folder) == len(expected)
    for _ in range(2):
        maintain(home, later())
    assert names(home, folder) == ["merged-000004.parquet"]
    assert list(journal.read(home.lake, folder)) == expected


def test_a_damaged_merge_deletes_nothing(home):
    for n in range(journal.MERGE_FROM):
        watchlist.add(home.lake, watchlist.Watch(target=str(n), kind="id", query="mug"))
    before = watchlist.watches(home.lake)
    maintain(home)
    assert watchlist.watches(home.lake) == before
    *originals, merged = home.lake.keys(watchlist.FOLDER)
    data = home.lake.read(merged)
    home.lake.put(merged, data[:30] + bytes([data[30] ^ 1]) + data[31:])
    assert merged in str(maintain(home, later()).problems[0])
    assert home.lake.keys(watchlist.FOLDER) == [*originals, merged]


@pytest.mark.slow
def test_only_the_replies_behind_prices_that_hold_outlive_their_batch(home, cli):
    def see(days, **prices):
        writer, at = BatchWriter(home.lake, site_or_default(home, "a")), days_ago(days)
        for sku, price in prices.items():
            url = f"https://shop.example/{sku}"
            offer = Offer(name=sku, sku=sku, url=url, price=Decimal(price), currency="EUR")
            reply_id = writer.store_reply(url, at, "text/html", f"{sku} {price}".encode())
            writer.observe(Reading(offer=offer, kind="page", extractor="test"), at, url, reply_id)
        writer.commit(kind="crawl", scope="site", whole=True, complete=True)
        judge(home, writer.batch_id)

    def kept():
        maintain(home).check()
        files = f"{home.lake.location}/batches/*/*/*/replies-*.parquet"
        return sorted(body for (body,) in duckdb.sql(f"SELECT body FROM '{files}'").fetchall())

    (home.path / "settings.yaml").write_text("keep_replies_days: 1")
    see(6, mug=1, jug=2, pot=3, pan=4)
    see(5, mug=1, jug=5, pot=3)
    cli("build")
    assert kept() == kept() == [b"jug 5", b"mug 1", b"pot 3"]
    see(4, mug=6, jug=5, pot=3)
    assert b"mug 6" in kept()
    cli("build")
    assert kept() == [b"jug 5", b"mug 6", b"pot 3"]
