import json
from datetime import datetime
from decimal import Decimal
from urllib.parse import urljoin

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


PAST = {"validFrom": "2024-01-01", "validThrough": "2024-01-31"}
KILO = {"referenceQuantity": {"value": 1, "unitCode": "KGM"}}
LESSER_PRICES = [
    ({"eligibleQuantity": {"minValue": 100}}, "quantity"),
    ({"validForMemberTier": {"@id": "#gold"}}, "member"),
    ({"eligibleCustomerType": "http://purl.org/goodrelations/v1#Reseller"}, "member"),
    ({"billingDuration": 12, "unitCode": "MON"}, "subscription"),
    ({"referenceQuantity": {"value": 1, "unitCode": "MON"}}, "subscription"),
    ({"priceComponentType": "https://schema.org/Installment", "billingDuration": 6}, None),
    ({"businessFunction": {"@id": "http://purl.org/goodrelations/v1#LeaseOut"}}, None),
    ({"valueAddedTaxIncluded": False}, None),
    ({"validFrom": "2999-01-01T00:00:00+01:00"}, None),
    (PAST, None),
    (KILO, None),
]


def marked_up(offers, **options):
    return offer(page(BUY, head=json_ld(offers=offers)), **options)


@pytest.mark.parametrize(("terms", "condition"), LESSER_PRICES, ids=str)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("shape", ["specifications", "offers", "aggregate", "repeated"])
def test_the_ordinary_price_is_the_price(terms, condition, order, shape):
    both = [stated_offer(8, **terms), stated_offer(10)][::order]
    found = marked_up(
        {
            "specifications": {"priceSpecification": both},
            "offers": both,
            "aggregate": {"lowPrice": 8, "highPrice": 10, "offers": both},
            "repeated": stated_offer(8, priceSpecification=both),
        }[shape]
    )
    assert (found.price, found.price_max, found.min_order, found.quantity) == (10, None, None, None)
    assert (found.conditional_price, found.price_condition) == (condition and 8, condition)


@pytest.mark.parametrize(
    ("day", "price", "list_price"), [("01-31", 7, 10), ("02-02", 10, None)], ids=str
)
@pytest.mark.parametrize("usual", [{}, {"priceType": "https://schema.org/ListPrice"}])
def test_a_dated_price_is_judged_when_the_page_was_fetched(day, price, list_price, usual):
    parts = [stated_offer(10, **usual), stated_offer(7, **PAST)]
    found = marked_up({"priceSpecification": parts}, at=datetime.fromisoformat(f"2024-{day}T18:00"))
    assert (found.price, found.list_price) == (price, list_price)


@pytest.mark.parametrize(
    "terms",
    [
        {"priceValidUntil": "2020-01-01"},
        {"validThrough": "soon"},
        {"eligibleCustomerType": "Business"},
        {"businessFunction": "http://purl.org/goodrelations/v1#Sell"},
        {"valueAddedTaxIncluded": False},
        PAST,
    ],
    ids=str,
)
def test_a_sole_price_stands(terms):
    assert marked_up(stated_offer(10, **terms)).price == 10
    assert marked_up({"priceSpecification": stated_offer(10, **terms)}).price == 10


def test_the_least_tier_is_the_price_and_the_least_order():
    tiers = [
        stated_offer(p, eligibleQuantity={"minValue": n}) for p, n in ((6, 99), (8, 50), (9, 5))
    ]
    found = marked_up({"priceSpecification": tiers})
    assert (found.price, found.min_order, found.conditional_price) == (9, 5, 8)


def test_a_charge_or_a_list_price_in_another_currency_is_no_price():
    parts = [
        {"@type": "DeliveryChargeSpecification", "price": 4, "priceCurrency": "EUR"},
        {"@type": "PaymentChargeSpecification", "price": 1, "priceCurrency": "EUR"},
        {"price": 14, "priceCurrency": "USD", "priceType": "MSRP"},
        {"price": 10, "priceCurrency": "EUR"},
    ]
    found = marked_up({"priceSpecification": parts})
    assert (found.price, found.currency, found.list_price, found.shipping) == (10, "EUR", None, 4)


def test_a_sole_price_by_weight_is_for_that_weight():
    found = marked_up({"priceSpecification": stated_offer(3, **KILO)})
    assert (found.price, found.quantity, found.unit) == (3, 1, "kg")


def test_a_low_price_that_is_an_open_box_offers_is_not_the_new_price():
    stated = [
        {"lowPrice": 30, "highPrice": 48},
        stated_offer(30, name="Open-Box"),
        stated_offer(48),
    ]
    found = offers(page(BUY, head=json_ld(offers=stated)))
    assert [(o.price, o.condition) for o in found] == [(48, None), (30, "used")]


@pytest.mark.parametrize("link", ["reference", "nested", "id", "listed", "listed by the variant"])
@pytest.mark.parametrize("url", ["?size={}", "?v={}", "/p/teapot-{}"])
@pytest.mark.parametrize("has_skus", [True, False])
def test_a_groups_variants_are_read_together_with_the_urls_first(link, url, has_skus):
    group = {"@type": "ProductGroup", "@id": "#g", "name": "Iron teapot", "productGroupID": "G"}
    sizes = [
        {"@type": "Product", "@id": f"#{size}", "name": f"Iron teapot {size}"}
        | {"sku": size if has_skus else None, "offers": stated_offer(price, url=url.format(size))}
        for size, price in (("S", 39), ("L", 49))
    ]
    graph = {
        "reference": [group, *(one | {"isVariantOf": {"@id": "#g"}} for one in sizes)],
        "nested": [one | {"isVariantOf": group} for one in sizes],
        "id": [group, *(one | {"inProductGroupWithID": "G"} for one in sizes)],
        "listed": [group | {"hasVariant": [{"@id": "#S"}, {"@id": "#L"}, {"url": "/x"}]}, *sizes],
        "listed by the variant": [sizes[1] | {"isVariantOf": group | {"hasVariant": sizes}}],
    }[link]
    head = f'<script type="application/ld+json">{json.dumps(graph)}</script>'
    found = offers(page(BUY, head=head), urljoin(URL, url.format("L")))
    assert [(o.name, o.price) for o in found] == [("Iron teapot L", 49), ("Iron teapot S", 39)]


@pytest.mark.parametrize("amount", ["85.600000000000009", "85.596694"])
def test_worked_out_amounts_are_rounded(amount):
    tags = f'<meta property="product:price:amount" content="{amount}">'
    assert offer(page(BUY, head=tags)).price == Decimal("85.6")
    assert marked_up(stated_offer(amount)).price == Decimal("85.6")


@pytest.mark.parametrize(
    ("host", "seller", "is_shop"),
    [
        ("shop.bazaar.example", "Camera Shop Leeds", False),
        ("shop.bazaar.example", "Camera Bazaar Leeds", False),
        ("art.example", "Smart Parts", False),
        ("camerabazaar.co.uk", "Camera Ltd", False),
        ("shop.bazaar.example", "Bazaar GmbH & Co. KG", True),
        ("shop.bazaar.example", "Bazaar.example", True),
        ("shop.bazaar.example", "shop.bazaar.example", True),
        ("shop.bazaar.co.uk", "Bazaar Online Store", True),
        ("bazaar.myshopify.com", "Bazaar | Fine things", True),
        ("www.mueller-shop.de", "Müller S.p.A.", True),
        ("bazaar.example", "The Hearth Company", True),
    ],
)
def test_the_shop_is_known_by_its_whole_name(host, seller, is_shop):
    head = json_ld(offers=stated_offer(48, seller={"name": seller}))
    head += '<meta property="og:site_name" content="Hearth - Tea things">'
    assert offer(page(BUY, head=head), f"https://{host}/p/1").seller == (
        None if is_shop else seller
    )


@pytest.mark.parametrize(
    ("marked", "heading", "shown", "grams"),
    [
        ("Green tea 500 g", "Green Tea, 400g", "$12.00", 400),
        ("Green tea 500 g", "Green tea 400 g", "$13.50", 400),
        ("Green tea 500 g", "Green tea 400 g", "", 500),
        ("Green tea 500 g", "Green tea 400 g and a refill", "$12.00", 500),
        ("Green tea 500 g", "Green tea", "$12.00", 500),
    ],
)
def test_a_shown_price_is_for_the_pack_size_in_the_heading(marked, heading, shown, grams):
    head = json_ld(name=marked, offers=stated_offer(12))
    found = offer(page(f'<p class="price">{shown}</p>{BUY}', head=head, name=heading))
    assert (found.price, found.quantity) == (Decimal(shown[1:] or 12), grams)
