"""Crawls of a shop, one of whose pages has a doubtful price."""

import logging

import pytest

from pricelake.config.site_files import load_site
from pricelake.expectations.validate import validate
from pricelake.spiders.crawl import crawl
from pricelake.spiders.frontier.history.known_pages import load_history
from pricelake.spiders.replay import replay
from pricelake.spiders.urls.links import Links
from tests.shop_server import Reply, ShopServer, listing, product, rows, write_site

READER = """
from dataclasses import replace
from random import random

from pricelake import Reader
from pricelake.core.offer import DOUBTFUL_PRICE


class Unsure(Reader):
    name = "unsure"

    def claims(self, reply):
        return b"<!-- unclear -->" in reply.body

    def read(self, reply):
        [one] = reply.generic.readings
        offer = replace(one.offer, price=None, confidence=random() / 2)
        raw = '{"candidates": [{"price": "1", "confidence": %r, "source": "b"}]}' % offer.confidence
        one = replace(one, offer=offer, fault=DOUBTFUL_PRICE, raw=raw)
        return replace(reply.generic, readings=[one])
"""


@pytest.mark.slow
def test_a_doubtful_page_is_read_again_and_is_no_change_of_price(home, caplog):
    (home.path / "readers").mkdir()
    (home.path / "readers/unsure.py").write_text(READER)
    pages = {f"/p/{name}": product(f"Kettle {name}", "10.00") for name in "abcd"}
    cards = [(f"/p/{name}", f"Kettle {name}", "10.00") for name in "abcd"]
    with ShopServer(pages | {"/": listing(*cards)}) as shop:
        site = write_site(home, shop.url, refresh={"details_days": 3650})
        url, links = f"{shop.url}/p/a", Links(load_site(home, site))

        def run(**options):
            shop.visits.clear()
            batch_id = crawl(home, site, **options)
            assert not validate(home, batch_id).reasons
            doubted = [
                row["source"] for row in rows(home, batch_id, "observations") if row["fault"]
            ]
            return doubted, load_history(home.lake, site, links)

        sure = run()[1].product(links.key(url))
        unclear = Reply(pages["/p/a"] + "<!-- unclear -->", headers={"ETag": '"1"'})
        shop.pages["/p/a"] = [unclear, Reply(status=304)]
        assert run(full=True)[0] == [url]

        doubted, history = run()
        assert "/p/a" in shop.paths
        assert doubted == [url]
    known = history.product(links.key(url))
    assert (known.price, known.priced_at) == (10, sure.priced_at)
    assert history.rates.changes[known.row] == 0

    caplog.set_level(logging.INFO, "pricelake")
    assert list(replay(home, site)) == []
    assert "the same: 3" in caplog.text
