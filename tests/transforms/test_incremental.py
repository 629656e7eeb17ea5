"""Given the same ledger, a build that goes on from the last one equals a full build."""

import logging
import random

from lake import batches
from tests.batches import days_ago, land_clean
from transforms.warehouse import MARTS

SHOP = "https://shop.example"
CARD_UNREAD = frozenset({"sku", "gtin", "variant", "seller", "condition", "brand"})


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
    if dice.random() < 0.3:
        unread = CARD_UNREAD | set(dice.sample(["price", "availability"], dice.choice([0, 0, 1])))
        return row | {"kind": "card", "unread": unread}
    row["sku"] = None if item % 2 and not odd() else f"S{0 if odd() else item}"
    if odd():
        row |= {"url": f"{SHOP}/sale/{item}", "canonical_url": f"{SHOP}/{dice.choice([item, 0])}"}
    if odd():
        row[dice.choice(["name", "variant", "seller"])] = "Other"
    if odd():
        row["gtin"] = "00036000291452"
    return row


def crawl(home, dice, site, day, oddness):
    items = [item for item in [*range(5), dice.randrange(5)] if dice.random() < 0.8]
    rows = [
        sighting(dice, item, oddness) | {"observed_at": days_ago(day, n / 10)}
        for n, item in enumerate(items)
    ]
    gone = [f"{SHOP}/{dice.randrange(5)}"]
    complete = dice.random() < 0.5
    return land_clean(home, site, rows, at=days_ago(day, 1), gone=gone, complete=complete)


def tables(query):
    return {mart: query(f"FROM {mart} ORDER BY ALL") for mart in MARTS if mart != "site_health"}


def test_any_order_of_batches(home, built, caplog):
    """Each site is a trial of its own: some calm, some odd, some with late or retracted batches."""
    caplog.set_level(logging.INFO, "transforms")
    dice = random.Random(1)
    sites = {f"s{n}": dice.choice([0, 0.02, 0.1, 0.3]) for n in range(24)}
    days = {site: sorted(dice.sample(range(1, 45), 12), reverse=True) for site in sites}
    for late in list(sites)[:3]:
        dice.shuffle(days[late])
    for _ in range(6):
        for site, oddness in sites.items():
            for _ in range(dice.choice([0, 1, 1, 2])):
                batch_id = crawl(home, dice, site, days[site].pop(0), oddness)
        if dice.random() < 0.5:
            batches.decide(home.lake, batch_id, "retract")
        query = built()
    read_at_last = [r.args[1] for r in caplog.records if "new observations" in r.message][-1]
    assert read_at_last < len(batches.catalogue(home.lake))
    incremental = tables(query)
    assert incremental == tables(built(full=True))
