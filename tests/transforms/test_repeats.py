"""What a build has seen before costs it little, and comes out as if it were worked out afresh."""

import logging
import random
from itertools import groupby

import pytest

from pricelake.core.url_rules import Rule
from pricelake.lake import batch_packs, catalogue, url_rules
from pricelake.lake.storage import Lake
from pricelake.transforms import build, lineage, plan_batches
from tests.batches import ask, days_ago, doubtful, judge, land_clean
from tests.transforms.test_incremental import BARCODES, CARD_UNREAD, check_against_a_full_build

SHOP = "https://shop.example"
CARD = {"kind": "card", "unread": CARD_UNREAD}


def page(path, name, **more):
    return {"url": f"{SHOP}/{path}", "name": name, "price": 5, **more}


def crawl(home, site, day, rows, **facts):
    return land_clean(home, site, rows, at=days_ago(day), **{"complete": False} | facts)


def test_only_new_attributes_and_their_neighbours_are_identified(home, caplog):
    caplog.set_level(logging.INFO, "pricelake.transforms")
    rows = [page(n, f"Thing {n}", sku=f"S{n}") for n in range(30)]
    rows += [page(n, f"Thing {n}", **CARD) for n in range(30)]
    crawl(home, "a", 2, rows)
    build.build(home)
    crawl(home, "a", 1, [page(0, "Thing 0, improved", sku="S0", price=6), *rows[1:]])
    build.build(home)
    assert [r.args[0] for r in caplog.records if r.msg.startswith("Identified")] == [60, 3]
    seen = "SELECT count(*), sum(price), count(DISTINCT last_seen) FROM offers"
    assert ask(home, seen) == [(30, 151, 1)]


KETTLE, JUG = page("k", "Kettle", sku="K"), page("j", "Jug", sku="J")
TWIN = page("t", "Toaster", sku="K")
CLAIMS = [page(n, n, canonical_url=f"{SHOP}/all") for n in "ab"]
OTHER_CARD = page("k", "Garden hose", price=9, **CARD)
# site: (the rows of each crawl, what else the last crawl met). Only the last is new to a build.
NEIGHBOURS = {
    "sku": ([[KETTLE], [KETTLE | {"url": f"{SHOP}/new", "name": "Pot"}]], {}),
    "id": ([[page("k", "Kettle", item_id="7")], [page("new", "Pot", item_id="7")]], {}),
    "name": ([[page("a/k", "Kettle")], [page("b/k", "Kettle")]], {}),
    "barcode": ([[page(f"{n}/k", n, gtin=BARCODES[0])] for n in "ab"], {}),
    "options": ([[page("k?size=m", "Kettle", sku="K")], []], {"gone": [f"{SHOP}/k"]}),
    "redirect": (
        [[KETTLE, page("old", "Kett...", **CARD)], []],
        {"fetches": [(f"{SHOP}/old", "redirect", KETTLE["url"])]},
    ),
    "at-last-seen-together": ([[KETTLE], [TWIN], [KETTLE, TWIN]], {}),
    "at-last-claim-together": ([CLAIMS[:1], CLAIMS[1:], CLAIMS], {}),
    "side-by-side": ([[KETTLE], [KETTLE | {"sku": "N"}], [KETTLE, KETTLE | {"sku": "N"}]], {}),
    "page-read-since-its-card": ([[KETTLE], [OTHER_CARD], [KETTLE]], {}),
    "not-moved-after-all": ([[KETTLE], [page("new/k", "Kettle", **CARD)], [KETTLE]], {}),
    "rule": ([[page("k?from=a", "Kettle")], [page("k?from=b", "Kettle, 1.5 l")]], {}),
    "rule-gone": ([[page("k?from=a", "Kettle")], []], {"gone": [f"{SHOP}/k?from=b"]}),
    "rule-redirect": (
        [[page("k?from=a", "Kettle"), page("old", "Kett...", **CARD)], []],
        {"fetches": [(f"{SHOP}/old", "redirect", f"{SHOP}/k?from=b")]},
    ),
    "rejected": ([[KETTLE], [doubtful(page("x", "X", sku="K"))]], {"complete": True}),
    "long-chain": (
        [[page(n, f"N{n // 2}", sku=f"S{(n + 1) // 2}") for n in range(50)], [page(0, "N0")]],
        {},
    ),
}


@pytest.mark.slow
def test_whatever_a_new_crawl_bears_on_is_identified_again(home):
    for site, (crawls, _) in NEIGHBOURS.items():
        if site.startswith("rule"):
            rule = Rule("drop", parameter="from")
            url_rules.record(home.lake, site, [url_rules.Entry(rule, "pinned")])
        for n, rows in enumerate(crawls[:-1]):
            crawl(home, site, 9 - n, [*rows, JUG])
    build.build(home)
    for site, (crawls, facts) in NEIGHBOURS.items():
        crawl(home, site, 1, [*crawls[-1], JUG], **facts)
    build.build(home)
    check_against_a_full_build(home)


@pytest.mark.slow
def test_a_new_offer_does_not_take_the_id_of_one_that_was_once_at_its_url(home):
    mistaken = crawl(home, "a", 4, [KETTLE | {"url": JUG["url"]}])
    crawl(home, "a", 3, [KETTLE])
    build.build(home)
    catalogue.decide(home.lake, mistaken, "retract")
    build.build(home)
    crawl(home, "a", 2, [JUG])
    build.build(home)
    assert ask(home, "SELECT offer_id, sku FROM offers ORDER BY ALL") == [(1, "K"), (2, "J")]


def test_runs_of_one_price_give_the_history_that_each_reading_would(home):
    dice, seen = random.Random(3), {}
    (home.path / "settings.yaml").write_text("carry_days: 3")
    for sku in range(30):
        price, is_read = 5, dice.choice([1, 0.8, 0.3])
        for day in range(60, 0, -1):
            price = dice.choice([5, 6, 7]) if dice.random() < 0.05 else price
            if dice.random() < is_read:
                seen[f"S{sku:02}", day] = price
    for days in (range(21, 61), range(1, 21)):
        rows = [
            {"sku": sku, "name": sku, "price": price, "observed_at": days_ago(day)}
            for (sku, day), price in seen.items()
            if day in days
        ]
        dice.shuffle(rows)
        land_clean(home, "a", rows, kind="import", scope="import", complete=False)
        build.build(home)

    expected = []
    for sku, readings in groupby(seen, key=lambda reading: reading[0]):
        last = None
        for _, day in readings:
            at = days_ago(day).replace(tzinfo=None)
            if not last or seen[sku, day] != seen[sku, last] or last - day > 4:
                expected.append([sku, seen[sku, day], at, at])
            expected[-1][-1], last = at, day
    with lineage.open_published(home, "spans", "offer_states") as work:
        spans = """SELECT sku, s.price, valid_from, s.last_seen
            FROM spans s JOIN offer_states USING (offer_id) ORDER BY sku, valid_from"""
        assert list(map(list, work.rows(spans))) == expected


def test_a_build_reads_only_new_manifests_and_a_part_parses_only_its_own(home, monkeypatch):
    (home.path / "settings.yaml").write_text("build_part_offers: 1")
    old = [crawl(home, site, day, [KETTLE]) for site in "ab" for day in (5, 4, 3)]
    build.build(home)
    new = [crawl(home, site, 1, [KETTLE]) for site in "ab"]
    opened, opening = [], Lake.open
    monkeypatch.setattr(Lake, "open", lambda lake, key: opened.append(key) or opening(lake, key))
    build_id = build.start(home)
    assert [key.split("/")[-2] for key in opened if key.endswith("manifest.json")] == new

    parsed, reading = [], plan_batches.read
    monkeypatch.setattr(plan_batches, "read", lambda *a: parsed.append(reading(*a)) or parsed[-1])
    for step in ("normalise_urls", "dedupe"):
        build.run_step(home, build_id, step, 1)
    assert [batch.id for found in parsed for batch in found] == [new[1]] * 2

    known = catalogue.read(home.lake)
    judge(home, old[0], "too few offers")
    catalogue.decide(home.lake, old[1], "retract")
    now = {batch.id: batch.status for batch in catalogue.read(home.lake, known=known)}
    assert [now[batch_id] for batch_id in old[:3]] == ["held", "retracted", "published"]


def test_a_known_pack_is_not_read_again(home, monkeypatch):
    crawl(home, "a", 1, [KETTLE])
    (batch,) = catalogue.read(home.lake)
    entry = {"manifest": batch.manifest.model_dump(), "verdict": batch.verdict.model_dump()}
    index = batch_packs.Index(files={}, batches={batch.id: entry})
    batch_packs.write_index(home.lake, f"{batch_packs.root('a')}/1", index)
    known = catalogue.read(home.lake, known=[batch])
    monkeypatch.delattr(batch_packs, "read_index")
    assert catalogue.read(home.lake, known=known) == [batch]
