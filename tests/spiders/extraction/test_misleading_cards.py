"""Which cards are still held to mislead after a crawl."""

from decimal import Decimal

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
