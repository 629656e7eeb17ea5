"""The frontier in the lake, from batches that are written without a crawl."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import numpy as np
import pytest

from pricelake.config.site_files import load_site
from pricelake.core.offer import Offer, Reading
from pricelake.lake import catalogue
from pricelake.lake.batch_writer import BatchWriter
from pricelake.spiders.frontier.history.known_pages import load_history
from pricelake.spiders.urls.links import Links
from tests.batches import judge
from tests.shop_server import publish, write_site

SHOP = "https://shop.example"


@pytest.fixture
def site(home):
    return load_site(home, write_site(home, SHOP))


def land(home, site, days_ago, cards, pages=(), gone=(), complete=False):
    """`cards` are prices by name, on one listing. The `pages` among them are read too."""
    writer, at = BatchWriter(home.lake, site), datetime.now(UTC) - timedelta(days=days_ago)
    writer.fetched(f"{SHOP}/all", at, "listing", status=200)
    for name, price in cards.items():
        offer = Offer(name=name, url=f"{SHOP}/p/{name}", price=Decimal(price), currency="EUR")
        writer.observe(Reading(offer=offer, kind="card", extractor="test"), at, f"{SHOP}/all")
        if name in pages:
            writer.observe(Reading(offer=offer, kind="page", extractor="test"), at, offer.url)
            writer.fetched(offer.url, at, "product", status=200)
    for name in gone:
        writer.fetched(f"{SHOP}/p/{name}", at, "gone", status=404)
    return writer.commit(kind="crawl", scope="site", whole=True, complete=complete).batch_id


def remembered(home, site):
    memory = load_history(home.lake, site.name, Links(site))
    pages = map(memory.at, np.flatnonzero(memory.offers))
    rates = memory.rates.per_day()
    return {page.url[-1]: (int(page.price), round(rates[page.row], 6)) for page in pages}


def test_the_frontier_holds_the_published_crawls_and_can_be_remade(home, site):
    publish(home, land(home, site, 9, {"a": 1, "b": 1, "c": 1}, pages="abc", complete=True))
    first = remembered(home, site)
    publish(home, second := land(home, site, 6, {"a": 2, "b": 1}, gone="c"))
    judge(home, land(home, site, 3, {"a": 700, "b": 700, "x": 700}), "jumped")

    known = remembered(home, site)
    assert {name: price for name, (price, _) in known.items()} == {"a": 2, "b": 1}
    assert known["a"][1] > known["b"][1]
    for key in home.lake.keys("frontiers"):
        home.lake.put(key, b"damaged")
    assert remembered(home, site) == known

    catalogue.decide(home.lake, second, "retract")
    assert remembered(home, site) == first


def test_a_complete_walk_forgets_what_it_lacks_and_old_versions_go(home, site):
    for days_ago, names in ((3, "ab"), (2, "bc"), (1, "c")):
        cards = dict.fromkeys(names, 1)
        publish(home, land(home, site, days_ago, cards, pages=names, complete=True))
        assert "".join(remembered(home, site)) == names
    assert len({key.split("/")[2] for key in home.lake.keys("frontiers")}) == 2


def test_the_pages_of_one_listing_make_one_cohort(home, site):
    writer, at = BatchWriter(home.lake, site), datetime.now(UTC)
    listings = ["/mugs", "/mugs?PAGEN_1=2", "/mugs?_pgn=3", "/mugs/page/4", "/pots?pn=2"]
    for n, path in enumerate(listings):
        offer = Offer(name=f"Item {n}", url=f"{SHOP}/p/{n}", price=Decimal(1), currency="EUR")
        writer.fetched(SHOP + path, at, "listing", status=200)
        writer.observe(Reading(offer=offer, kind="card", extractor="test"), at, SHOP + path)
    publish(home, writer.commit(kind="crawl", scope="site", whole=True, complete=True).batch_id)

    history = load_history(home.lake, site.name, Links(site))
    *mugs, pot = history.rates.cohort[np.flatnonzero(history.offers)]
    assert len(mugs) == 4
    assert len(set(mugs)) == 1
    assert pot not in mugs
