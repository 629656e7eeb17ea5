import json
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricelake.core.offer import OFFER_FIELDS
from pricelake.demo.catalogue import SHOPS
from pricelake.demo.shops import page
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.extraction.listing.card_price import CARD_CONFIDENCE

SHOP = "https://shop.example"


def card(slug, body='<span class="price">$10.00</span>'):
    return (
        f'<li class="cell"><a href="/p/{slug}"><img src="/{slug}.jpg"></a>'
        f'<h3><a href="/p/{slug}">The {slug} mug</a></h3>{body}</li>'
    )


def grid(*cards):
    return f"<ul>{''.join(cards)}</ul>"


def read(content, before="", after=""):
    html = f"<html lang=en><title>Mugs</title>{before}<main><h1>Mugs</h1>{content}</main>{after}"
    return read_reply(html.encode(), f"{SHOP}/mugs")


def names(extraction):
    assert extraction.kind == "listing"
    return [reading.offer.name for reading in extraction.readings]


def middle(body):
    _, reading, _ = read(grid(card("red"), card("blue", body), card("tan"))).readings
    return reading


def test_a_card_tells_what_it_shows_and_erases_nothing_else():
    reading = middle('<del>$15.00</del> <b class="price">$12.50</b><p>In stock</p>')
    offer = reading.offer
    assert (reading.kind, offer.name, offer.url) == ("card", "The blue mug", f"{SHOP}/p/blue")
    assert (offer.price, offer.list_price, offer.currency) == (Decimal("12.50"), 15, "USD")
    assert (offer.availability, offer.image_url) == ("in_stock", f"{SHOP}/blue.jpg")
    assert reading.unread == {one for one in OFFER_FIELDS if getattr(offer, one) is None}


@pytest.mark.parametrize(
    ("body", "price", "price_max", "is_trusted"),
    [
        ("<p>$8</p>", 8, None, True),
        ("<p>$8.00 – $14.00</p>", 8, 14, True),
        ("<p>$8.00</p><p>compared to $11.00</p>", 8, None, True),
        ("<p>$8.00</p><p>$2.00 / kg</p><p>Shipping $4.00</p>", 8, None, True),
        ('<p class="price--withoutTax">$8.00</p>', 8, None, True),
        ("<p>Sold out</p>", None, None, True),
        ("<p>$8.00</p><p>Used for $6.50</p>", 8, None, True),
        ("<p>($2.00 / kg)</p>", None, None, False),
        ("<p>$2.00 / kg</p><p>Members $8.00</p>", None, None, False),
        ("<p>From $8.00</p>", 8, None, False),
        ("<p>$8+</p>", 8, None, False),
        ("<p>Small $8.00</p><p>Large $14.00</p>", None, None, False),
        ('<p class="compare-price">$8.00</p><p class="price">$9.00</p>', None, None, False),
        ("<p>8,00 kr</p>", 8, None, False),
        ("<p>$8.00 a month</p>", None, None, False),
        ("<p>$8.00 ex VAT</p>", None, None, False),
        ("<p>In stock</p>", None, None, False),
        ("", None, None, False),
    ],
)
def test_a_price_in_doubt_is_unread(body, price, price_max, is_trusted):
    reading = middle(body)
    assert (reading.offer.price, reading.offer.price_max) == (price, price_max)
    assert reading.unread & {"price", "list_price"} == (
        set() if is_trusted else {"price", "list_price"}
    )
    assert reading.offer.confidence == (CARD_CONFIDENCE if is_trusted and price else None)


@pytest.mark.parametrize(
    ("body", "terms"),
    [
        ("<p>$10.00</p><p>$8.00 Members</p>", (10, None, 8, "member", None, None)),
        ("<p>$10.00</p><p>Member price $8.00</p>", (10, None, 8, "member", None, None)),
        ("<p>$10.00</p><p>$8.00 in the app</p>", (10, None, 8, "app", None, None)),
        ("<p>$10.00</p><p>Subscribe & save $8</p>", (10, None, 8, "subscription", None, None)),
        ("<p>$10.00</p><p>Buy 6 or more $8.00</p>", (10, None, 8, "quantity", None, None)),
        ("<p>$10.00</p><p>3 for $24.00</p>", (10, None, None, None, None, None)),
        ("<p>$10.00</p><p>$20.00 / kg</p>", (10, None, None, None, None, None)),
        ("<p>$10.00 / kg</p>", (10, None, None, None, 1, "kg")),
        ("<p>$10.00 per 100 g</p>", (10, None, None, None, 100, "g")),
        ("<p><del>$12.00 / kg</del> $10.00 / kg</p>", (10, 12, None, None, 1, "kg")),
    ],
)
def test_a_card_and_its_page_give_a_price_the_same_terms(body, terms):
    body = body.replace("<p>", '<p class="price">', 1)
    [on_page] = read(f"{body}<button>Add to cart</button>").readings
    fields = ("price", "list_price", "conditional_price", "price_condition", "quantity", "unit")
    for reading in (middle(body), on_page):
        assert tuple(getattr(reading.offer, field) for field in fields) == terms
        assert "price" not in reading.unread


def test_the_classes_of_a_card_give_its_price_no_role():
    cards = grid(card("red"), card("tan")).replace("cell", "product shipping-taxable")
    assert [one.offer.price for one in read(cards).readings] == [10, 10]


@pytest.mark.parametrize(
    ("body", "availability"),
    [
        ("<button>Add to cart</button>", "in_stock"),
        ("<p>Ausverkauft</p>", "out_of_stock"),
        ("<button disabled>Add to cart</button>", None),
        ('<p class="badge">Sold out</p><button>Add to cart</button>', None),
    ],
)
def test_stock(body, availability):
    assert middle(f"<p>$8.00</p>{body}").offer.availability == availability


def test_a_badge_on_every_card_says_nothing():
    body = '<p>$8.00</p><p class="badge">Sold out</p>'
    readings = read(grid(*(card(slug, body) for slug in "abc"))).readings
    assert [one.offer.availability for one in readings] == [None] * 3


def test_a_name_is_whole_and_is_neither_price_nor_stock():
    html = '<li><h3><a href="/p/{0}" title="{1} gift card">{1} gi...</a></h3><p>$45</p></li>'
    extraction = read(grid(html.format(1, "$50"), html.format(2, "Sold Out")))
    assert names(extraction) == ["$50 gift card", "Sold Out gift card"]
    assert {(r.offer.price, r.offer.availability) for r in extraction.readings} == {(45, None)}


@pytest.mark.parametrize(
    "wrapper",
    [
        '<div class="mini-cart">{}</div>',
        "<nav>{}</nav>",
        '<div class="hero-slider">{}</div>',
        "<aside>{}</aside>",
        "<h2>Recently viewed</h2>{}",
    ],
)
def test_one_card_is_a_listing_and_other_strips_stay_out(wrapper):
    strip = wrapper.format(grid(card("old"), card("older")))
    assert names(read(grid(card("red")), before=strip)) == ["The red mug"]
    assert names(read(grid(card("red")) + strip)) == ["The red mug"]


def test_a_product_page_with_related_items_stays_one():
    own = '<p class="price">$30.00</p><button>Add to cart</button>'
    extraction = read(own + grid(*map(card, "abcdef")))
    assert (extraction.kind, [r.offer.price for r in extraction.readings]) == ("product", [30])


def test_a_price_list_needs_no_pictures():
    rows = "".join(f'<tr><td><a href="/p?id={n}">Bolt M{n}</a><td>{n},50 €' for n in (3, 4, 5))
    assert names(read(f"<table>{rows}</table>")) == ["Bolt M3", "Bolt M4", "Bolt M5"]


@pytest.mark.parametrize(
    "teaser",
    [
        "<p>The firm raised $30 from its neighbours to build a second kiln.</p>",
        "<p>We tried the new glaze for a week and liked it a lot. Price: $30 at the time.</p>",
        "<p>A small studio by the harbour, with bowls and plates of all kinds available.</p>",
        "<h2><a>Pottery opens pre-orders</a></h2>",
    ],
)
def test_teasers_that_mention_money_or_stock_are_no_cards(teaser):
    assert read(grid(card("a", teaser), card("b", teaser))).readings == []


def item_list(*prices):
    items = [
        {"item": {"name": f"Mug {n}", "url": f"/p/{n}", "offers": {"price": price}}}
        for n, price in enumerate(prices)
    ]
    data = json.dumps({"@type": "ItemList", "itemListElement": items})
    return f'<script type="application/ld+json">{data}</script>'


def test_structured_data_stands_in_for_a_grid_that_scripts_draw():
    readings = read(item_list(8, 9)).readings
    assert [(r.offer.url, r.offer.price, r.extractor) for r in readings] == [
        (f"{SHOP}/p/0", 8, "json-ld"),
        (f"{SHOP}/p/1", 9, "json-ld"),
    ]


def test_structured_data_settles_a_doubt_but_does_not_overrule_a_card():
    cards = grid(card(0, "<p>Small $8</p><p>Large $14</p>"), card(1, "<p>$7</p>"))
    assert [r.offer.price for r in read(item_list(14, 9) + cards).readings] == [14, 7]


def test_the_next_page_comes_with_the_cards():
    extraction = read(grid(card("red")) + '<a href="?page=2">Next</a>')
    assert extraction.next_urls == [f"{SHOP}/mugs?page=2"]


@pytest.mark.parametrize("shop", SHOPS, ids=lambda shop: shop.markup)
def test_every_offer_of_a_demo_shop_is_on_a_card(shop):
    day, found, pending = date(2026, 3, 1), [], [f"{SHOP}/"]
    while pending:
        url = pending.pop()
        listing = read_reply(page(shop, url.removeprefix(SHOP), day).encode(), url)
        found += [reading.offer for reading in listing.readings]
        pending += listing.next_urls

    def told(offer):
        return offer.name, offer.price, offer.list_price, offer.availability

    assert list(map(told, found)) == list(map(told, shop.offers(day)))


@given(st.lists(st.decimals("0.01", "99999", places=2), min_size=1, max_size=12))
def test_each_card_keeps_its_own_price_in_page_order(prices):
    cards = [card(n, f"<p>${price:,}</p>") for n, price in enumerate(prices)]
    offers = [reading.offer for reading in read(grid(*cards, cards[0])).readings]
    assert [(o.url, o.price) for o in offers] == [
        (f"{SHOP}/p/{n}", p) for n, p in enumerate(prices)
    ]
