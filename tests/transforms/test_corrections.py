"""An offer keeps its id when a later release reads its seller or condition rightly."""

import pytest

from tests.batches import days_ago, land_clean

LEEDS, USED = {"seller": "Camera Shop Leeds"}, {"condition": "used"}
OTHER = {"seller": "Attic Finds"}
# site: (the offers of one page as they were read, and as they are now)
CASES = {
    "seller-found": ([{}], [LEEDS]),
    "seller-is-the-shop": ([{"seller": "Bazaar GmbH"}], [{}]),
    "never-used": ([USED], [{"condition": "new"}]),
    "one-of-two": ([{}, OTHER], [LEEDS, OTHER]),
}
OFFERS = "SELECT site, price, offer_id, status FROM offers ORDER BY ALL"


def crawl(home, site, offers, days, **facts):
    page = {"name": "Flash", "url": "https://shop.bazaar.example/p/9", "sku": "F2"}
    rows = [page | {"price": 50 + number} | offer for number, offer in enumerate(offers)]
    return land_clean(home, site, rows, at=days_ago(days), complete=False, **facts)


@pytest.mark.slow
def test_through_later_crawls(home, built):
    for site, (before, _) in CASES.items():
        crawl(home, site, before, 4, format=1)
    stored = built()(OFFERS)
    for days in (3, 2):
        for site, (_, after) in CASES.items():
            crawl(home, site, after, days)
        assert built()(OFFERS) == stored
    query = built(full=True)
    assert query(OFFERS) == stored
    assert query("SELECT count(DISTINCT first_seen), count(seller) FROM offers") == [(1, 3)]


def test_through_a_replay(home, built):
    old = {site: crawl(home, site, before, 4, format=1) for site, (before, _) in CASES.items()}
    stored = built()(OFFERS)
    for site, (_, after) in CASES.items():
        crawl(home, site, after, 4, supersedes=[old[site]])
    assert built()(OFFERS) == stored
    assert built(full=True)(OFFERS) == stored


def test_any_other_change_of_seller_or_condition_is_another_offer(home, built):
    for site, formats in {"old": (1, 1, 2), "new": (1, 2, 2)}.items():
        offers = ({}, USED, USED) if site == "old" else ({}, {}, LEEDS)
        for days, offer, lake_format in zip((4, 3, 2), offers, formats, strict=True):
            crawl(home, site, [offer], days, format=lake_format)
    crawl(home, "rival", [OTHER], 4, format=1)
    crawl(home, "rival", [LEEDS], 3)
    assert built()("SELECT count(*) FROM offers GROUP BY site") == [(2,)] * 3
