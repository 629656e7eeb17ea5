import json
from decimal import Decimal

import pytest

from pricelake.config.sites import Site
from tests.spiders.extraction.pages import (
    BUY,
    URL,
    json_ld,
    offer,
    offers,
    page,
    read,
    stated_offer,
)

MICRODATA = """<div itemscope itemtype="https://schema.org/Product">
<span itemprop="name">Iron teapot</span><p itemprop="offers" itemscope>
<span itemprop="price">1.048 €</span><meta itemprop="priceCurrency" content="EUR"></p></div>"""
TAGS = """<meta property="product:price:amount" content="1200">
<meta property="product:sale_price:amount" content="1048">
<meta property="product:price:currency" content="EUR">"""
STATE = {
    "related": [{"name": "Cup", "price": "5.00"}],
    "item": {"name": "Iron teapot", "price": {"centAmount": 104800, "currencyCode": "EUR"}},
}


@pytest.mark.parametrize(
    ("html", "extractor"),
    [
        (page("", head=json_ld(offers=stated_offer(1048, priceCurrency="EUR"))), "json-ld"),
        (page(MICRODATA), "microdata"),
        (page("", head=TAGS), "opengraph"),
        (page(f"<script>window.state = {json.dumps(STATE)};</script>"), "app-state"),
    ],
    ids=lambda value: value[:9],
)
def test_each_source_gives_a_price(html, extractor):
    [reading] = read(html).readings
    assert (reading.offer.price, reading.offer.currency) == (1048, "EUR")
    assert (reading.extractor, reading.offer.url, reading.canonical_url) == (extractor, URL, URL)


def test_json_ld_in_a_graph_beside_a_broken_block():
    graph = [
        {"@type": "Product", "name": "Iron teapot", "offers": {"@id": "#offer"}},
        stated_offer("48", **{"@id": "#offer"}),
    ]
    blocks = ("{oops", json.dumps({"@graph": graph})[:-1] + ",}")
    head = "".join(f'<script type="application/ld+json">{block}</script>' for block in blocks)
    assert offer(page("", head=head)).price == 48


def test_another_products_markup_is_passed_over():
    head = json_ld(name="Cup", url="/p/cup", offers=stated_offer(5))
    assert offer(page(f'<p class="price">$48</p>{BUY}', head=head)).price == 48


def test_price_specifications():
    parts = [
        {"price": 60, "priceType": "https://schema.org/StrikethroughPrice"},
        {"price": 41, "validForMemberTier": {"name": "Gold"}},
        {"price": 48, "priceCurrency": "GBP"},
    ]
    found = offer(page("", head=json_ld(offers={"priceSpecification": parts})))
    assert (found.price, found.list_price, found.currency) == (48, 60, "GBP")


@pytest.mark.parametrize(
    ("stated", "shown", "price"),
    [
        ("60", '<p class="price"><del>$60</del> $48</p>', 48),
        ("4", '<p class="price">$48</p><p>or $4/month</p>', 48),
        ("4800", '<p class="price">$48.00</p>', 48),
        ("1.048", '<p class="price">$1,048</p>', 1048),
        ("55", '<p class="price">$48</p>', 48),
        ("0", '<p class="price">$48</p>', 48),
        ("48", '<p class="price">44 €</p>', 48),
        ("48", "<p>Goes well with our $9 tea.</p>", 48),
    ],
)
def test_the_page_overrules_markup_only_with_good_reason(stated, shown, price):
    assert offer(page(shown + BUY, head=json_ld(offers=stated_offer(stated)))).price == price


def test_variants_that_share_a_sku_differ_and_the_url_picks_the_main_one():
    sizes = [
        stated_offer(price, sku="TP", name=name, url=f"?variant={price}")
        for name, price in (("0.5 l", 48), ("1 l", 72))
    ]
    found = offers(page("", head=json_ld(offers=sizes)), f"{URL}?variant=72")
    assert [(o.sku, o.variant, o.price, o.url, o.quantity) for o in found] == [
        ("TP", "1 l", 72, f"{URL}?variant=72", 1),
        ("TP", "0.5 l", 48, f"{URL}?variant=48", Decimal("0.5")),
    ]


def test_offers_that_nothing_tells_apart_are_one_range():
    found = offer(page("", head=json_ld(offers=[stated_offer(72), stated_offer(48)])))
    assert (found.price, found.price_max) == (48, 72)


def test_new_goes_before_used_and_only_a_third_party_is_a_seller():
    stated = [
        stated_offer(30, itemCondition="UsedCondition", seller={"name": "Attic Finds"}),
        stated_offer(48, itemCondition="NewCondition", seller={"name": "Shop Ltd"}),
    ]
    found = offers(page("", head=json_ld(offers=stated)))
    assert [(o.condition, o.seller) for o in found] == [("new", None), ("used", "Attic Finds")]


def test_sold_out_on_the_page_overrules_markup():
    head = json_ld(offers=stated_offer(48, availability="https://schema.org/InStock"))
    assert (
        offer(page("<button disabled>Sold out</button>", head=head)).availability == "out_of_stock"
    )


def test_a_whole_number_in_state_that_may_be_cents_is_not_a_price():
    assert not offers(page('<script>a = {"name": "Iron teapot", "price": 4800}</script>'))


@pytest.mark.parametrize(
    "selector",
    [".trade", ".trade b::text", {"xpath": "//p[@class='trade']"}, ".trade::attr(data-amount)"],
)
def test_selectors_win_over_everything(selector):
    site = Site(name="s", start_urls=[URL], fields={"price": selector, "sku": "i", "brand": ".no"})
    shown = '<p class="trade" data-amount="39.500"><del>$60</del> <b>$39.50</b></p><i>T1</i>'
    html = page(shown, head=json_ld(sku="X", brand="Hearth", offers=stated_offer(48)))
    [reading] = read(html, site=site).readings
    found = reading.offer
    assert (found.price, found.sku, found.brand) == (Decimal("39.5"), "T1", "Hearth")
    assert reading.extractor == "selector"
    assert offer(html, site=site, generic=True).sku == "X"
