import json
from decimal import Decimal

import pytest

from tests.spiders.extraction.pages import BUY, json_ld, offer, offers, page, stated_offer

SHOWN = f'<p class="price">$26.00</p>{BUY}'


def select(*options, name="size"):
    return f'<select name="{name}">{"".join(f"<option>{one}</option>" for one in options)}</select>'


def script(title, small, large):
    variants = [
        {"title": "Small", "price": small, "available": False, "sku": "TP-1"},
        {"title": "Large", "price": large, "available": True, "sku": "TP-2"},
    ]
    return f"<script>var product = {json.dumps({'title': title, 'variants': variants})};</script>"


def test_a_drop_down_list_gives_variants_and_the_shown_one_is_first():
    found = offers(page(SHOWN + select("Choose", "1 l - $14.00", "2 l ($26.00)", "3 l - Sold out")))
    assert [(one.variant, one.price, one.availability, one.quantity) for one in found] == [
        ("2 l", 26, "in_stock", 2),
        ("1 l", 14, None, 1),
        ("3 l", None, "out_of_stock", 3),
    ]


@pytest.mark.parametrize("prices", [(1400, 2600), (14, 26), ("14.00", "26.00")])
def test_the_shown_price_tells_whether_a_scripts_variants_are_in_cents(prices):
    found = offers(page(SHOWN + script("Iron teapot", *prices)))
    assert [(one.variant, one.sku, one.price, one.availability) for one in found] == [
        ("Large", "TP-2", 26, "in_stock"),
        ("Small", "TP-1", 14, "out_of_stock"),
    ]


@pytest.mark.parametrize(
    "other",
    [
        select("Plain - $26.00", "Engraved (+$9.00)"),
        select("One - $26.00", "Two - $50.00", name="quantity"),
        select("Lid - $4.00", "Stand - $9.00"),
        script("Iron teapot stand", 1400, 2600),
        script("Iron teapot", 1400, 2700),
    ],
)
def test_other_choices_are_no_variants(other):
    assert offer(page(SHOWN + other)).variant is None


def test_streamed_state_gives_the_price_of_a_page_that_shows_none():
    price = {"value": {"centAmount": 12950, "currencyCode": "EUR"}}
    row = json.dumps({"name": "Iron teapot", "masterVariant": {"prices": [price]}})
    found = offer(page(f"<script>self.__next_f.push([1,{json.dumps('5:' + row)}])</script>"))
    assert (found.price, found.currency) == (Decimal("129.50"), "EUR")


def test_a_buy_button_does_not_restock_the_variant_that_markup_says_is_sold_out():
    sizes = [
        {"@type": "Product", "size": size, "offers": stated_offer(price, availability=stock)}
        for size, price, stock in [("S", "26.00", "OutOfStock"), ("L", "30.00", "InStock")]
    ]
    head = json_ld(**{"@type": "ProductGroup", "hasVariant": sizes})
    found = offers(page(f'<p class="stock">In stock</p>{SHOWN}', head=head))
    assert [one.availability for one in found] == ["out_of_stock", "in_stock"]
