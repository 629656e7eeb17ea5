"""What spares work from page to page gives the same as the plain way."""

import weakref
from random import Random

import numpy as np

from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.ranking.ranker import rankers
from pricelake.spiders.readers.reply import Reply

URL = "https://shop.example/"


def test_a_text_is_found_in_the_bytes_where_it_is_in_the_html():
    random = Random(18)
    for _ in range(300):
        html = "".join(random.choices('ab"€\0', k=random.randrange(400)))
        text = "".join(random.choices('ab"€', k=random.randrange(1, 7)))
        assert HtmlPage(html, URL, utf8=html.encode()).has(text) == (text in html)
        assert HtmlPage(html, URL).has(text) == (text in html)
        assert Reply(html.encode(), URL).has(text.encode()) == (text in html)


def test_a_page_is_freed_without_the_collector():
    page = HtmlPage("<h1>Desk</h1><p>$19", URL)
    assert page.money_in("$19")
    left = weakref.ref(page)
    del page
    assert left() is None


def test_features_that_were_met_before_have_the_probabilities_of_their_own_ranker():
    random = Random(18)
    names = [name for ranker in rankers().values() for name in ranker.names.tolist()]
    pages = [
        [{name: random.randrange(3) for name in random.sample(names, 60)} for _ in range(count)]
        for count in [1, 2, 3] * 4
    ]
    for page in random.choices(pages, k=40):
        for ranker in rankers().values():
            odds = np.exp(ranker.scores(ranker.matrix(page)).astype(float))
            found = ranker.probabilities(page)
            assert found == (odds / (1 + odds.sum())).tolist()
            found.clear()
