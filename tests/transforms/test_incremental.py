"""Given the same ledger, a build that goes on from the last one equals a full build."""

import logging
import random
from decimal import Decimal

import pytest

from pricelake.lake import catalogue, exclusions, rates
from pricelake.lake.schema import GUESSED
from pricelake.transforms.build import build
from tests.batches import days_ago, doubtful, judge, land_clean, tables

SHOP = "https://shop.example"
BARCODES = ("00036000291452", "04006381333931", "05901234123457", "05000112637922")
CARD_UNREAD = frozenset(
    {"sku", "gtin", "variant", "seller", "condition", "brand", "quantity", "unit"}
)


def sighting(dice, item, oddness):
    """An item's row, now and then with one of the things that make identity hard."""

    def odd():
        return dice.random() < oddness

    row = {
        "name": f"Thing {item}",
        "url": f"{SHOP}/{item}",
        "price": dice.choice([5, 5, 5, 6, None]),
    }
    row["availability"] = dice.choice(["in_stock"] * 4 + ["out_of_stock"])
    row["confidence"] = dice.choice([None, 0.9, 0.95])
    row["list_price"] = dice.choice([None, None, 8, 9])
    if dice.random() < 0.3:
        row |= {"conditional_price": dice.choice([3, 4]), "price_condition": "member"}
    if odd():
        row["name"] = dice.choice([f"Thing {item} 400 g", "Garden hose"])
    if dice.random() < 0.3:
        unread = CARD_UNREAD | set(dice.sample(["price", "availability"], dice.choice([0, 0, 1])))
        return row | {"kind": "card", "unread": unread}
    row |= {"quantity": 500, "unit": "g"}
    row["sku"] = None if item % 2 and not odd() else f"S{0 if odd() else item}"
    if odd():
        row |= {"url": f"{SHOP}/sale/{item}", "canonical_url": f"{SHOP}/{dice.choice([item, 0])}"}
    if odd():
        row[dice.choice(["name", "variant", "seller"])] = "Other"
    if odd():
        row["gtin"] = dice.choice(BARCODES[:2])
    if odd():
        row |= dice.choice([{"sku": f"R{item}"}, {"url": f"{SHOP}/moved/{item}"}])
    return doubtful(row) if odd() else row


def crawl(home, dice, site, day, oddness, **facts):
    items = [item for item in [*range(5), dice.randrange(5)] if dice.random() < 0.8]
    rows = [
        sighting(dice, item, oddness) | {"observed_at": days_ago(day, n / 10)}
        for n, item in enumerate(items)
    ]
    gone = [f"{SHOP}/{dice.randrange(5)}"]
    read = sorted({row["url"] for row in rows if "kind" not in row})
    fetches = [(url, "product", dice.choice([None, GUESSED])) for url in read]
    if read and dice.random() < oddness:
        fetches.append((f"{SHOP}/{dice.randrange(5)}", "redirect", dice.choice(read)))
    facts |= {"complete": dice.random() < 0.5, "gone": gone, "fetches": fetches}
    batch_id = land_clean(home, site, rows, at=days_ago(day, 1), **facts)
    if rows and not any("fault" in row for row in rows) and dice.random() < 0.2:
        judge(home, batch_id, rejected={0: "unclear"})
    return batch_id


def check_against_a_full_build(home):
    incremental = tables(home)
    build(home, full=True)
    for mart, rows in tables(home).items():
        assert incremental[mart] == rows, mart
    return incremental


@pytest.mark.slow
def test_any_order_of_batches(home, caplog):
    """Each site is a trial of its own: some calm, some odd, some with late or corrected batches."""
    caplog.set_level(logging.INFO, "pricelake.transforms")
    (home.path / "settings.yaml").write_text("build_part_offers: 120")
    dice = random.Random(1)
    sites = {f"s{n}": dice.choice([0, 0.02, 0.1, 0.3]) for n in range(24)}
    days = {site: sorted(dice.sample(range(1, 45), 12), reverse=True) for site in sites}
    for late in list(sites)[:3]:
        dice.shuffle(days[late])
    landed = []
    for _ in range(6):
        for site, oddness in sites.items():
            for _ in range(dice.choice([0, 1, 1, 2])):
                day = days[site].pop(0)
                landed.append((crawl(home, dice, site, day, oddness), site, day))
        batch_id, site, day = landed.pop(dice.randrange(len(landed)))
        crawl(home, dice, site, day, sites[site], supersedes=[batch_id])
        catalogue.decide(home.lake, landed.pop(dice.randrange(len(landed)))[0], "retract")
        caplog.clear()
        build(home)
    read_at_last = sum(r.args[1] for r in caplog.records if "new observations" in r.message)
    assert read_at_last < len(catalogue.read(home.lake))
    assert check_against_a_full_build(home)["quarantine"]


def price_list(home, dice, site, days, **facts):
    """Items that all shops sell, each seen on some of these days ago. One shop is in euros."""
    rows = [
        {
            "name": f"Thing {item}",
            "sku": f"S{item}",
            "gtin": gtin,
            "price": dice.randrange(40, 160),
            "currency": "EUR" if site == "c" else "USD",
            "availability": dice.choice(["in_stock"] * 5 + ["out_of_stock"]),
            "observed_at": days_ago(day, dice.randrange(24)),
        }
        for day in days
        for item, gtin in enumerate(BARCODES)
        if dice.random() < 0.15
    ]
    batch_id = land_clean(home, site, rows, kind="import", scope="import", complete=False, **facts)
    judge(home, batch_id, rejected={0: "unclear"})
    return batch_id


def load_rates(home, dice, days):
    pairs = [rates.Pair(days_ago(day).date(), "EUR", "USD") for day in days]
    rates.add(home.lake, {pair: dice.uniform(0.5, 2) for pair in pairs})


@pytest.mark.slow
def test_whatever_changes_the_distant_past(home, built, set_clock):
    """Old days are summed up once. Each turn upsets them in its own way, and must be noticed."""
    dice = random.Random(2)
    past = {site: price_list(home, dice, site, range(200, 160, -1)) for site in "abc"}
    for site in "abc":
        price_list(home, dice, site, range(160, 40, -1))
    load_rates(home, dice, range(200, 0, -9))
    set_clock(40)
    query = built()
    trends = tables(home)["product_trends"]

    def days_pass():
        set_clock(30)
        for site in "ac":
            price_list(home, dice, site, range(40, 30, -1))
        build(home)
        set_clock(25)

    def batches_change():
        price_list(home, dice, "a", range(230, 200, -1))
        price_list(home, dice, "c", range(200, 160, -1), supersedes=[past["c"]])
        catalogue.decide(home.lake, past["b"], "retract")

    def prices_are_excluded():
        lows = "SELECT offer_id, min(price) FROM price_history GROUP BY ALL"
        for offer_id, price in query(lows):
            exclusions.decide(home.lake, offer_id, Decimal(price), None, excluded=True)

    def settle(text):
        (home.path / "settings.yaml").write_text(text)
        del home.settings

    for turn in (
        days_pass,
        batches_change,
        prices_are_excluded,
        lambda: load_rates(home, dice, range(200, 150, -4)),
        lambda: settle("{base_currency: EUR, rate_days: 2, own_site: a}"),
    ):
        turn()
        build(home)
        before, trends = trends, check_against_a_full_build(home)["product_trends"]
        assert trends != before
