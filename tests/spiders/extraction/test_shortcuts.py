"""What spares work from page to page gives the same as the plain way."""

import weakref
from random import Random

import numpy as np
import pytest

from pricelake.spiders.extraction.class_names import marks
from pricelake.spiders.extraction.layout import PageLayout
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.ranking.ranker import rankers
from pricelake.spiders.extraction.shown_details import category_on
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


def test_marks_are_the_words_of_the_naming_attributes_in_their_order():
    random = Random(18)
    naming, others = ["class", "id", "itemprop", "data-testid", "data-qa"], ["href", "title"]
    for _ in range(300):
        names = random.sample(naming + others, random.randrange(6))
        given = {name: random.choice(("", "old", "price", "sale price")) for name in names}
        html = " ".join(f'{name}="{value}"' if value else name for name, value in given.items())
        words = [value for name, value in given.items() if value and name in naming]
        node = HtmlPage(f"<p {html}>", URL).document.css_first("p")
        assert marks(node) == " ".join(["p", *words])


@pytest.mark.parametrize(
    "before", ["", '<i class="breadcrumb-icon"></i>', '<a class="breadcrumb-back" href="/b">B</a>']
)
@pytest.mark.parametrize("named", ['class="breadcrumbs"', 'aria-label="Breadcrumb"'])
def test_the_category_is_from_the_first_breadcrumb_box_with_links(before, named):
    trail = f'<ol {named}><li><a href="/home">Home</a><li><a href="/desks">Desks</a></ol>'
    page = HtmlPage(f"{before}{trail}<h1>Oak desk</h1>{trail.replace('Desks', 'Sale')}", URL)
    assert category_on(PageLayout(page)) == "Desks"
