"""Which cards are still held to mislead after a crawl."""

from decimal import Decimal

import pytest

from pricelake.spiders.extraction.misleading_cards import CardComparison
from pricelake.spiders.extraction.result import Findings, PriceAt


def test_a_walk_clears_no_card_that_it_missed_while_its_page_lives():
    crawl = CardComparison()
    cards = PriceAt("agrees", Decimal(5), "CAD"), PriceAt("differs", Decimal(5), "USD")
    crawl.add(Findings(listing="all", card_prices=cards))
    for url in ("agrees", "differs", "missed"):
        crawl.add(Findings(page_prices=(PriceAt(url, Decimal(5), "CAD"),)))
    known = {"agrees", "differs", "missed", "gone"}
    assert crawl.misleading(known, {}, walked=True) == {"differs", "missed"}


@pytest.mark.parametrize(("shown", "is_believed"), [(4, False), (5, True)])
def test_a_small_listing_is_judged_by_the_shop_until_one_of_its_cards_agrees(shown, is_believed):
    crawl, large = CardComparison(), [PriceAt(str(n), Decimal(4), "USD") for n in range(6)]
    small = PriceAt("read", Decimal(shown), "USD"), PriceAt("unread", Decimal(4), "USD")
    crawl.add(Findings(listing="large", card_prices=tuple(large)))
    crawl.add(Findings(listing="small", card_prices=small))
    for card in (*large, small[0]):
        crawl.add(Findings(page_prices=(PriceAt(card.url, Decimal(5), "USD"),)))
    assert ("unread" not in crawl.misleading(set(), {}, walked=True)) == is_believed
