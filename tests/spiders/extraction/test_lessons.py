"""What a lesson on one page makes of a shop's other pages."""

from decimal import Decimal

import pytest

from pricelake.core.template import Lesson
from pricelake.spiders.extraction.amount_paths import replaces
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.layout import PageLayout
from pricelake.spiders.extraction.lesson_choice import amount_place, text_place
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.shop import Shop
from pricelake.spiders.readers import read
from tests.spiders.extraction.shops import (
    amounts,
    decoy_of,
    markup,
    page,
    price_of,
    two_amounts,
    url_of,
)
from tests.spiders.readers.miniatures import amazon_item, amazon_tag


def parsed(html, url):
    return Candidates(PageLayout(HtmlPage(html, url)), {})


def lesson(design, number, field="price", value=None, others=()):
    value = value or price_of(number)
    find = amount_place if isinstance(value, Decimal) else text_place
    others = [parsed(design(n), url_of(n)) for n in others]
    place = find(parsed(design(number), url_of(number)), value, others)
    return Lesson(field, url_of(number), str(value), place)


def offer(html, *lessons, url=None):
    found = read(html.encode(), url or url_of(0), shop=Shop(lessons))
    return found.readings[0].offer if found.readings else None


def labelled(n):
    both = [f"<p>Zorv ${price_of(n)}</p>", f"<p>Plu ${decoy_of(n)}</p>"]
    return page(n, "".join(both if n % 3 else both[::-1]))


DESIGNS = {
    "named": two_amounts,
    "in like elements": lambda n: page(n, f"<p>${decoy_of(n)}</p><p>${price_of(n)}</p>"),
    "in any order": labelled,
    "against markup": lambda n: page(
        n, amounts(price=decoy_of(n), qb=price_of(n)), head=markup(n, decoy_of(n))
    ),
    "far down": lambda n: page(
        n, amounts(price=decoy_of(n)) + "<p>Words</p>" * (400 + n) + amounts(qb=price_of(n))
    ),
    "bare": lambda n: page(n, f"<p>Yours for a mere <b>{price_of(n)}</b> today</p>", buy=""),
    "in a script": lambda n: page(
        n, amounts(price=decoy_of(n)), head=f'<script>x = {{"grossPrice": {price_of(n)}}}</script>'
    ),
    "in markup": lambda n: page(n, amounts(price=decoy_of(n)), head=markup(n)),
    "among others' prices": lambda n: page(
        n, f'{amounts(price=decoy_of(n))}<div class="related">{amounts(qb=price_of(n))}</div>'
    ),
}


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_one_lesson_holds_on_dearer_and_cheaper_products(design):
    taught = lesson(design, 1)
    assert [offer(design(n), taught).price for n in range(7)] == [price_of(n) for n in range(7)]


def test_of_several_places_the_one_that_holds_elsewhere_is_chosen():
    def design(n):
        banner = f'<div class="banner"><p>Spend ${price_of(1)} and smile</p></div>'
        return page(n, banner + "<p>Words</p>" * 6 + amounts(qa=price_of(n) + 6, qb=price_of(n)))

    taught = lesson(design, 1, others=range(2, 5))
    assert offer(design(6), taught).price == price_of(6)


def test_of_places_that_all_vary_the_one_that_others_agree_with_is_chosen():
    def design(n):
        script = f'<script>x = {{"salePrice": {price_of(n)}}}</script>'
        cheapest = price_of(n) - n + 1
        return page(n, amounts(qa=cheapest, qb=price_of(n)), head=script + markup(n))

    assert offer(design(6), lesson(design, 1, others=range(2, 5))).price == price_of(6)


def regular(n):
    return page(n, amounts(qa=price_of(n) + 30, price=price_of(n)))


def sale(n):
    return page(n, amounts(qa=price_of(n) + 30, price=price_of(n) + 9, zz=price_of(n)))


def test_a_sale_gives_no_old_price_and_a_second_lesson_adds_its_layout():
    first, second = lesson(regular, 1), lesson(sale, 2)
    assert offer(sale(3), first).price in (None, price_of(3))
    assert not replaces(second, first)
    for both in ((first, second), (second, first)):
        assert offer(sale(3), *both).price == offer(regular(3), *both).price == price_of(3)


@pytest.mark.parametrize("design", [two_amounts, labelled])
def test_a_lesson_replaces_one_that_it_contradicts(design):
    assert replaces(lesson(design, 3), lesson(design, 1, value=decoy_of(1)))
    assert not replaces(lesson(design, 3), lesson(design, 1))


def test_the_amount_that_was_ruled_out_is_not_the_price_where_it_stands_alone():
    def design(n):
        return page(n, amounts(price=price_of(n) - 6, qb=price_of(n)))

    assert offer(page(2, amounts(price=14)), lesson(design, 1)).price is None


def test_a_list_price_alone_settles_the_price_too():
    def design(n):
        return page(n, amounts(qa=price_of(n) + 6, qb=price_of(n)))

    found = offer(design(4), lesson(design, 1, "list_price", price_of(1) + 6))
    assert (found.price, found.list_price) == (price_of(4), price_of(4) + 6)


@pytest.mark.parametrize(
    "place",
    [
        "<p>Weight {n} kg | Ident: K-{n}7 | Made in {n} days, by hand, in a small town</p>",
        "<table><tr><td>Lid</td><td>{n}</td></tr><tr><td>Ident</td><td>K-{n}7</td></tr></table>",
        '<script>var item = {{"ident": "K-{n}7"}}</script>',
    ],
)
def test_a_sku_and_a_name_are_found_wherever_they_stand(place):
    def design(n):
        return page(n, f"<h2>Kettle {n} &amp; lid</h2>{amounts(price=9)}{place.format(n=n)}")

    sku = lesson(design, 1, "sku", "k-17", others=[2, 3])
    found = offer(design(4), sku, lesson(design, 1, "name", "Kettle 1 & lid"))
    assert (found.name, found.sku) == ("Kettle 4 & lid", "K-47")


def test_a_lesson_outranks_a_marketplaces_reader():
    def design(n):
        box = f'<div id="corePrice_feature_div">{amazon_tag(f"${decoy_of(n)}")}</div>'
        return amazon_item(box + amounts(qb=price_of(n)))

    url = "https://www.amazon.com/dp/B000KETTLE"
    assert offer(design(2), url=url).price == decoy_of(2)
    found = offer(design(2), lesson(design, 1), url=url)
    assert (found.price, found.sku) == (price_of(2), "B000KETTLE")
