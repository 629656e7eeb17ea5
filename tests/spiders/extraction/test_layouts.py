"""Ways in which themes part an amount from its label, or join it to something else."""

from decimal import Decimal

import pytest

from tests.spiders.extraction.pages import BUY, offer, offers, page, read


@pytest.mark.parametrize(
    ("content", "price"),
    [
        ('<div class="price"><span>249</span><sup>€99</sup></div>', "249.99"),
        ('<div class="price"><div>249</div><div>€99</div></div>', "249.99"),
        ('<p class="price">1€759</p>', "1.759"),
        ('<p class="price">48¢</p>', "0.48"),
        ('<p class="price">£50.00 ex VAT £60.00 inc VAT</p>', "60"),
        ('<p class="price">£60.00 ex VAT £50.00</p>', "60"),
        ("<p>($120 value) $65.00</p>", "65"),
        ("<p><span><b>$41</b> with Clubcard</span> <b>$48</b></p>", "48"),
        ("<div><p>Was</p><p>$899</p></div><div><p>Now</p><p>$649</p></div>", "649"),
        ('<div><p class="price">$62</p><p>per month</p></div><p class="price">$1,488</p>', "1488"),
        ('<div><p class="price">$48</p><p>Delivery</p></div>', "48"),
        ('<style>.a9{text-decoration:line-through}</style><p class="a9">$59</p><p>$9</p>', "9"),
        ('<p class="price with-list-price">$8</p><p class="list-price">$10</p>', "8"),
        ("<p>Van € 49,95 voor € 34,95</p>", "34.95"),
        ('<label><input type="checkbox">Lid <b class="price">$9</b></label><p>$48</p>', "48"),
        ("<p>3 for $20</p><p>$8.00</p>", "8"),
        ("<p>Includes $9.09 GST</p><p>$100.00</p>", "100"),
        ('<p class="price">Used - like new $35</p><p class="price">$48</p>', "48"),
        ('<p class="price">10,000円(税抜)</p><p class="price">11,000円(税込)</p>', "11000"),
        ('<p class="price">4 490 ₽ с картой</p><p class="price">4 990 ₽</p>', "4990"),
        ('<p>$48</p><div><h2>Frequently bought together</h2><p class="price">$90</p></div>', "48"),
    ],
)
def test_labels_and_parts_go_to_their_own_amount(content, price):
    assert offer(page(content + BUY)).price == Decimal(price)


def test_pence_and_crowns_are_read_where_they_are_the_money():
    pence = offer(page(f'<p class="price">85p</p>{BUY}', lang="en-GB"))
    crowns = offer(page(f'<p class="price">1 299:-</p>{BUY}', lang="sv"))
    assert (pence.price, pence.currency) == (Decimal("0.85"), "GBP")
    assert (crowns.price, crowns.currency) == (1299, "SEK")


@pytest.mark.parametrize(
    ("shown", "price"),
    [
        ('<span class="price">199,00 €</span>', 199),
        ('<span class="price">19 €</span>', 19),
        ('<span class="price">R$ 100,00</span>', 100),
        ('<p><span class="reviews">12</span><span class="price">199,00 €</span></p>', 199),
    ],
)
def test_a_number_before_a_cards_price_is_no_part_of_it(shown, price):
    filters = '<a href="?p=0-50">$0 - $50</a><br><a href="?p=50-99">$50 - $99</a>'
    cards = "".join(
        f'<li><a href="/p/{n}"><img src="a.jpg"></a><a href="/p/{n}">Pan {n}</a>{shown}</li>'
        for n in (1, 2, 3)
    )
    assert [one.price for one in offers(page(f"{filters}<ul>{cards}</ul>"))] == [price] * 3


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ("<script>window.KPSDK={};</script>", "blocked"),
        ('<div id="challenge-container"></div>', "blocked"),
        ("<title>Vercel Security Checkpoint</title>", "blocked"),
        ("<h1>Lo sentimos, esta página no existe</h1>", "gone"),
        (
            '<meta property="og:type" content="article"><h1>A teapot, tried</h1><p>At <b class='
            '"price">$89</b> it costs less than its rivals, and we liked it through three weeks of '
            f"tea.</p>{BUY}",
            "other",
        ),
    ],
)
def test_pages_that_offer_nothing(html, kind):
    assert read(html).kind == kind


@pytest.mark.parametrize("rows", [1, 2])
@pytest.mark.parametrize("tags", [("ul", "li", "span"), ("table", "tr", "td")])
def test_a_few_results_are_no_product_named_after_their_heading(rows, tags):
    box, row, cell = tags
    results = "".join(
        f'<{row}><{cell}><a href="/p/{n}">Espresso machine {n}</a></{cell}> '
        f'<{cell} class="price">{n}49,00 €</{cell}></{row}>'
        for n in range(1, rows + 1)
    )
    found = offers(page(f"<{box}>{results}</{box}>", name="Found"), "https://shop.example/s?q=x")
    assert "Found" not in [one.name for one in found]


def test_a_price_in_a_row_with_a_link_after_it_is_the_pages_own():
    row = '<li><span class="price">$24.00</span> <a href="/shipping">plus shipping</a></li>'
    assert offer(page(f"<ul>{row}<li>In stock</li></ul>")).price == 24
