"""The kinds of page on which a wrong price is easiest to take, and what is withheld."""

import json
from decimal import Decimal
from random import Random

import pytest

import pricelake
from pricelake.core.offer import DOUBTFUL_PRICE
from tests.spiders.extraction.pages import (
    BUY,
    URL,
    card,
    json_ld,
    offer,
    offers,
    page,
    read,
    stated_offer,
)

PRICE = '<div class="price">$48.00</div>'
OTHERS = [
    '<div><h3>Add a stand</h3><p>Oak stand <span class="price">$14.00</span></p></div>',
    '<div class="bundle"><p>Buy both together</p><p class="price">$62.00</p></div>',
    '<p><a href="/p/cup">Matching cup</a> <span class="price">$9.00</span></p>',
    '<label><input type="checkbox"> Gift box <span class="price">$4.00</span></label>',
    f"<ul>{card(1, '$33.00')}{card(2, '$51.00')}</ul>",
]


@pytest.mark.parametrize("other", OTHERS)
def test_an_add_on_or_a_neighbour_does_not_overrule_right_markup(other):
    assert offer(page(BUY + other, head=json_ld(offers=stated_offer(48)))).price == 48


@pytest.mark.parametrize("other", OTHERS)
@pytest.mark.parametrize(
    ("says", "head"),
    [
        ('<p class="price">Free</p><button>Download</button>', json_ld(offers=stated_offer(0))),
        (f'<p class="price">$0.00</p>{BUY}', ""),
        (f"<div>Gratis</div>{BUY}", json_ld(offers=stated_offer(7))),
        ("<p>This product has been discontinued.</p>", ""),
        ("<p>No longer available</p>", json_ld(offers=stated_offer(48))),
        ("<p>Dieser Artikel ist nicht mehr lieferbar</p>", json_ld(offers=stated_offer(48))),
    ],
    ids=["free", "zero", "free with stale markup", "discontinued", "stale markup", "German"],
)
def test_a_free_or_discontinued_product_takes_no_other_price(says, head, other):
    found = offers(page(says + other, head=head))
    assert [one.price for one in found if one.name == "Iron teapot"] == [None]


@pytest.mark.parametrize(
    ("says", "last_size"),
    [
        ("<p>This product has been discontinued and is no longer available.</p>", "out_of_stock"),
        ("<p>Ce produit n'est plus disponible.</p>", "out_of_stock"),
        ("<p>This size is discontinued.</p>", "in_stock"),
        ("<p>Sold out</p>", "in_stock"),
    ],
)
def test_a_discontinued_product_has_no_size_in_stock(says, last_size):
    in_stock = {"availability": "https://schema.org/InStock"}
    sizes = [stated_offer(48 + n) | in_stock | {"sku": size} for n, size in enumerate("SML")]
    found = offers(page(PRICE + says, head=json_ld(offers=sizes)))
    assert [one.availability for one in found[1:]] == [last_size] * 2


@pytest.mark.parametrize("stated", [None, "40.00", "48.00"])
@pytest.mark.parametrize(
    "shown",
    [
        '<p class="price">£40.00 ex VAT</p><p>£48.00 inc VAT</p>',
        '<p class="price">£40.00</p><p class="tax">(£48.00 incl. VAT)</p>',
        '<p class="price">£48.00</p><p>Ex Tax: £40.00</p>',
        "<table><tr><th>Cena bez DPH<td>£40.00<tr><th>Cena s DPH<td>£48.00</table>",
        "<table><tr><th>Ex VAT<th>Inc VAT<tr><td class=price>£40.00<td>£48.00</table>",
        "<p class=price>£40.00</p><p>zzgl. 20% MwSt.</p><p>£48.00</p><p>inkl. MwSt.</p>",
        "<p><b class=price>£40.00</b> (£48.00 inc. VAT)</p>",
        '<p><b class="price">£40.00</b> netto</p><p><b>£48.00</b> brutto</p>',
    ],
)
def test_the_price_with_tax_is_the_price(shown, stated):
    head = json_ld(offers=stated_offer(stated, priceCurrency="GBP")) if stated else ""
    assert offer(page(shown + BUY, head=head)).price == 48


@pytest.mark.parametrize(
    ("shown", "condition"),
    [
        ("App price $41.00", "app"),
        ("$41.00 in the app", "app"),
        ("Subscribe &amp; Save $41.00", "subscription"),
        ("Im Abo: $41.00", "subscription"),
        ("$41.00 with Prime", "member"),
        ("Prix adhérent : $41.00", "member"),
        ("Cena z aplikacją $41.00", "app"),
        ("$41.00 each when you buy 6 or more", "quantity"),
        ("ab 6 Stück $41.00", "quantity"),
        ("$41.00 with code TEA", "coupon"),
        ("Current bid: $41.00", "bid"),
    ],
)
def test_a_price_on_a_condition_is_kept_beside_the_ordinary_one(shown, condition):
    other = f'<div class="price">{shown}</div>'
    for content in (other + PRICE, PRICE + other):
        for head in ("", json_ld(offers=stated_offer(41))):
            found = offer(page(content + BUY, head=head))
            assert (found.price, found.conditional_price) == (48, 41)
            assert found.price_condition == condition


def test_an_auction_has_a_bid_and_no_price():
    found = offer(page('<p class="price">Current bid: $41.00</p><button>Place bid</button>'))
    assert (found.price, found.conditional_price, found.currency) == (None, 41, "USD")


def test_what_a_set_is_worth_is_not_its_price():
    assert offer(page(f'<p class="price">Worth $64</p>{PRICE}{BUY}')).price == 48


def test_a_sign_beside_the_amount_beats_markups_currency():
    head = json_ld(offers=stated_offer(2099))
    assert offer(page(f'<p class="price">₹2,099</p>{BUY}', head=head)).currency == "INR"
    assert offer(page(f'<p class="price">$2,099 CAD</p>{BUY}', head=head)).currency == "CAD"


def test_markup_with_three_decimals_is_rounded_where_the_page_rounds_it():
    head = json_ld(offers=stated_offer("224.904"))
    found = offer(page(f'<p class="price">$224.90</p>{BUY}', head=head))
    assert (found.price, found.confidence > 0.9) == (Decimal("224.90"), True)


def test_a_price_by_weight_is_for_that_weight():
    found = offer(page(f'<p class="price">$3.49 / lb</p>{BUY}', name="Apples, about 3 lb"))
    assert (found.price, found.quantity, found.unit) == (Decimal("3.49"), 1, "lb")


def test_free_delivery_is_no_free_product():
    shown = f"<p>Delivery</p><p>Free</p>{BUY}"
    assert offer(page(shown, head=json_ld(offers=stated_offer(48)))).price == 48


def test_a_table_of_tiers_gives_the_price_of_one():
    rows = "<tr><th>Quantity<th>Price<tr><td>1-5<td>$48.00<tr><td>6+<td class=price>$41.00"
    found = offer(page(f"<table>{rows}</table>{BUY}"))
    assert (found.price, found.conditional_price, found.price_condition) == (48, 41, "quantity")


@pytest.mark.parametrize("shape", ['<p class="price">{1}</p>', '<div class="_k{0}x2f">{1}</div>'])
def test_two_amounts_that_nothing_tells_apart_are_withheld_with_their_candidates(shape):
    dice = Random(1)
    for _ in range(30):
        first = Decimal(dice.randrange(500, 90000)) / 100
        second = round(first * Decimal(dice.choice([0.6, 0.8, 0.9, 1.1, 1.3, 1.7])), 2)
        html = page(shape.format("a", f"${first}") + shape.format("q", f"${second}") + BUY)
        [reading] = read(html).readings
        assert (reading.fault, reading.offer.price) == (DOUBTFUL_PRICE, None)
        assert (reading.offer.name, reading.offer.availability) == ("Iron teapot", "in_stock")
        assert reading.offer.confidence < 0.8
        listed = json.loads(reading.raw)["candidates"]
        assert {Decimal(one["price"]) for one in listed} == {first, second}
        assert pricelake.extract(html.encode(), URL)[0].price is None


def test_variants_are_withheld_where_markup_is_wrong_about_the_one_on_show():
    sizes = [stated_offer(price, sku=f"T{price}") for price in (40, 60)]
    shown = '<p class="price">$48.00 inc. VAT</p><p>$40.00 ex VAT</p>'
    found = read(page(shown + BUY, head=json_ld(offers=sizes))).readings
    assert [(one.offer.sku, one.offer.price, one.fault) for one in found] == [
        ("T40", 48, None),
        ("T60", None, DOUBTFUL_PRICE),
    ]


def test_any_plain_price_is_confident_and_markup_only_adds_to_that():
    dice = Random(2)
    for _ in range(50):
        price = Decimal(round(10 ** dice.uniform(1.5, 8))) / 100
        shown = f'<p class="price">${price:,.2f}</p>{BUY}'
        alone = offer(page(shown))
        agreed = offer(page(shown, head=json_ld(offers=stated_offer(str(price)))))
        assert alone.price == agreed.price == price
        assert 0.9 < alone.confidence <= agreed.confidence <= 1


@pytest.mark.parametrize(
    ("shown", "currency"),
    [("Vitamin C $12.99", "USD"), ("USB-C $12.99", "USD"), ("Price: C $12.99", "CAD")],
)
def test_a_letter_that_ends_a_name_is_no_part_of_a_sign(shown, currency):
    assert offer(page(f'<p class="price">{shown}</p>{BUY}')).currency == currency


@pytest.mark.parametrize(
    "name", ["Sennheiser RS 120 headphones - RS120", "NN-TK903S oven", "Trackball USB, PS/2"]
)
def test_a_model_number_is_no_price(name):
    [reading] = read(page(f"<p>Unavailable</p><p>{name}</p>", name=name)).readings
    assert (reading.offer.price, reading.fault) == (None, None)
    found = offer(page(PRICE + BUY, name=name))
    assert (found.price, found.confidence > 0.95) == (48, True)


def test_rupees_among_words_are_a_price_in_india():
    found = offer(page(f"<p>Yours for Rs 1200 today</p>{BUY}"), "https://shop.example.in/p/1")
    assert (found.price, found.currency) == (1200, "INR")


def test_a_statement_and_a_dead_button_on_one_line_are_out_of_stock():
    shown = 'Unavailable <span class="btn disabled">Add to cart</span>'
    cards = "".join(card(n).replace(BUY, shown) for n in range(2)) + card(2)
    listed = offers(page(f"<ul>{cards}</ul>", name="Cups"))
    assert [one.availability for one in listed] == ["out_of_stock", "out_of_stock", "in_stock"]
    assert offer(page(PRICE + shown)).availability == "out_of_stock"
