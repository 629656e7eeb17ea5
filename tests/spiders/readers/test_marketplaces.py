import json
from decimal import Decimal

import pytest

from tests.spiders.readers import miniatures as made
from tests.spiders.readers.miniatures import SHOPS, amazon_tag, page, read


def first(body, url):
    return read(body, url).readings[0].offer


@pytest.mark.parametrize(
    ("domain", "tag", "price", "currency"),
    [
        ("com", "$1,299.50", "1299.5", "USD"),
        ("com", "EUR 12.99", "12.99", "EUR"),
        ("ca", "$12.99", "12.99", "CAD"),
        ("com.mx", "$1,299.00", "1299", "MXN"),
        ("com.br", "R$ 1.299,90", "1299.9", "BRL"),
        ("co.jp", "￥1,299", "1299", "JPY"),
        ("co.uk", "£12.99", "12.99", "GBP"),
        ("fr", "1\u202f299,00\xa0€", "1299", "EUR"),
        ("in", "₹1,29,999", "129999", "INR"),
        ("se", "1 299,00 kr", "1299", "SEK"),
        ("pl", "129,99zł", "129.99", "PLN"),
        ("com.tr", "1.299,00 TL", "1299", "TRY"),
        ("ae", "AED 129.00", "129", "AED"),
        ("sg", "S$12.99", "12.99", "SGD"),
    ],
)
def test_the_domain_settles_the_currency(domain, tag, price, currency):
    offer = first(made.amazon_search(tag), f"https://www.amazon.{domain}/s?k=kettle")
    assert (offer.price, offer.currency) == (Decimal(price), currency)
    assert offer.url == f"https://www.amazon.{domain}/dp/B000KETTLE"


def test_amazon_writes_a_price_in_pieces():
    pieces = (
        '<span class="a-price priceToPay"><span class="a-offscreen"> </span>'
        '<span class="a-price-whole">1.299,</span><span class="a-price-fraction">50</span>'
        '<span class="a-price-symbol">€</span></span>'
    )
    struck = amazon_tag("1.499,00€", 'data-a-strike="true"')
    box = f'<div id="corePriceDisplay_desktop_feature_div">{struck}{pieces}</div>'
    offer = first(made.amazon_item(box), SHOPS["amazon"].item_url)
    assert (offer.price, offer.list_price) == (Decimal("1299.5"), 1499)


@pytest.mark.parametrize(
    ("box", "stock"), [("outOfStock", "out_of_stock"), ("unqualifiedBuyBox", "in_stock")]
)
def test_amazon_without_a_featured_offer_has_no_price(box, stock):
    body = made.amazon_item(f'<div id="{box}"></div>{amazon_tag("9,99 €")}')
    [reading] = read(body, SHOPS["amazon"].item_url).readings
    assert (reading.offer.price, reading.offer.availability) == (None, stock)
    assert "price" not in reading.unread


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("amazon", page("<!-- api-services-support@amazon.com --><p>Sorry</p>")),
        ("ebay", page('<form action="/splashui/captcha_submit"></form>')),
        ("alibaba", "<script>location = '/_____tmd_____/punish'</script>"),
        ("daraz", {"ret": ["FAIL_SYS_USER_VALIDATE"]}),
        ("olx", page("<h1>403 ERROR</h1>Request blocked.")),
    ],
)
def test_bot_walls(name, body):
    for url in (SHOPS[name].listing_url, SHOPS[name].item_url):
        assert read(body, url).kind == "blocked"


AMAZON_COUNT = '<div data-component-type="s-result-info-bar"><h2><span>{}</span></h2></div>'
AMAZON_NEXT = '<a class="s-pagination-next" href="x"></a>'
EBAY_NEXT = '<a class="pagination__next" href="?page=2"></a>'
EBAY_PRICE = ['<span class="s-card__price">$5.00</span>']
EBAY_COUNT = '<h1 class="srp-controls__count-heading">57,000+ results</h1>'


def olx_search(**counts):
    return made.olx_page({"listing": {"listing": {"ads": [made.OLX_AD], **counts}}})


@pytest.mark.parametrize(
    ("name", "body", "page_number", "outcome"),
    [
        ("amazon", made.amazon_search("5 €", AMAZON_NEXT), 1, "on"),
        ("amazon", made.amazon_search("5 €", AMAZON_COUNT.format("49-60 von 60")), 2, "end"),
        ("amazon", made.amazon_search("5 €", AMAZON_COUNT.format("289-306 von 4.000")), 7, "cut"),
        ("ebay", made.ebay_search(EBAY_PRICE, EBAY_NEXT), 1, "on"),
        ("ebay", made.ebay_search(EBAY_PRICE, EBAY_COUNT), 42, "cut"),
        ("alibaba", made.alibaba_search(total=5000), 2, "on"),
        ("alibaba", made.alibaba_search(total=5000), 100, "cut"),
        ("daraz", made.daraz_search(total=81), 2, "on"),
        ("daraz", made.daraz_search(total=80), 2, "end"),
        ("daraz", made.daraz_search(total=4080), 102, "cut"),
        ("olx", olx_search(totalPages=25), 24, "on"),
        ("olx", olx_search(totalPages=25, totalElements=1000, visibleElements=9000), 25, "cut"),
    ],
)
def test_paging(name, body, page_number, outcome):
    url = SHOPS[name].listing_url
    found = read(body, f"{url}{'&' if '?' in url else '?'}page={page_number}")
    onward = [one.endswith(f"page={page_number + 1}") for one in found.next_urls]
    assert onward == ([True] if outcome == "on" else [])
    assert bool(found.cut_short) == (outcome == "cut")


def test_ebay_takes_buy_it_now_and_ranges_and_stops_at_looser_matches():
    tag = '<span class="s-card__price">{}</span>'.format
    looser = (
        '<li class="srp-river-answer--REWRITE_START"></li><li class="s-card">'
        '<a href="/itm/110000000002"><div class="s-card__title">Tin cup</div></a></li>'
    )
    body = made.ebay_search(
        [tag("EUR 1,00"), tag("EUR 8,00") + tag("bis") + tag("EUR 9,50")], looser
    )
    [card] = read(body, "https://www.ebay.de/sch/i.html?_nkw=a").readings
    assert (card.offer.price, card.offer.price_max, card.offer.condition) == (8, 9.5, "used")


def test_an_ended_ebay_listing_is_out_of_stock():
    banner = '<div class="d-statusmessage">This listing has ended.</div></body>'
    shop = SHOPS["ebay"]
    assert first(shop.item.replace("</body>", banner), shop.item_url).availability == "out_of_stock"


TIERS = [{"min": 500, "dollarPrice": 2.1}, {"min": 50, "dollarPrice": 2.5}]
SHOWN_TIERS = (
    '<h1>Tin kettle</h1><div data-testid="ladder-price">'
    '<div class="price-item"><div>50 - 499 sets</div><span>US$2.50</span></div>'
    '<div class="price-item"><div>500 sets</div><span>US$2.10</span></div></div>'
)


@pytest.mark.parametrize("body", [made.alibaba_item({"productLadderPrices": TIERS}), SHOWN_TIERS])
def test_alibaba_gives_the_price_of_the_smallest_order(body):
    offer = first(body, SHOPS["alibaba"].item_url)
    assert (offer.price, offer.currency, offer.min_order) == (2.5, "USD", 50)


def test_an_alibaba_card_has_a_range_and_a_least_order():
    offer = first(made.alibaba_search(), SHOPS["alibaba"].listing_url)
    assert (offer.price_max, offer.min_order) == (Decimal("3.1"), 1000)


def test_a_daraz_page_without_prices_leaves_the_cards_price():
    body = made.daraz_item({"701": {"stock": 2}, "702": {"stock": 0}})
    found = read(body, SHOPS["daraz"].item_url).readings
    assert [(one.offer.variant, one.offer.availability) for one in found] == [
        ("Red", "in_stock"),
        ("Blue", "out_of_stock"),
    ]
    assert all("price" in one.unread for one in found)


def test_an_empty_daraz_page_leads_to_its_json():
    found = read(page('<div id="root"></div>'), "https://www.daraz.pk/kettles/")
    assert found.next_urls == ["https://www.daraz.pk/kettles/?ajax=true"]


BRAZIL = {"listId": 1200000001, "subject": "Kettle", "price": "R$ 1.250", "url": "/k-1200000001"}


@pytest.mark.parametrize(
    ("url", "body", "currency"),
    [
        (
            "https://www.olx.pl/oferty/q-czajnik/",
            '<div data-cy="l-card" id="1200000001"><a href="/d/oferta/k-IDab1.html"><h4>Kettle</h4>'
            '</a><p data-testid="ad-price">1 250 zł<span>do negocjacji</span></p></div>',
            "PLN",
        ),
        (
            "https://www.olx.in/items/q-kettle",
            '<li data-aut-id="itemBox2"><a href="/item/k-iid-1200000001">'
            '<b data-aut-id="itemPrice">₹ 1,250</b><b data-aut-id="itemTitle">Kettle</b></a></li>',
            "INR",
        ),
        (
            "https://www.olx.com.pk/items/q-kettle",
            '<li aria-label="Listing"><a href="/item/k-iid-1200000001"><h2>Kettle</h2></a>'
            '<b aria-label="Price">Rs 1,250</b></li>',
            "PKR",
        ),
        (
            "https://www.olx.com.pk/item/k-iid-1200000001",
            '<li><b data-aut-id="itemPrice">Rs 9</b></li><h1>Kettle</h1>'
            '<b data-aut-id="itemPrice">Rs 1,250</b>',
            "PKR",
        ),
        (
            "https://www.olx.com.br/brasil?q=kettle",
            '<script id="__NEXT_DATA__" type="application/json">'
            f"{json.dumps({'props': {'pageProps': {'ads': [BRAZIL]}}})}</script>",
            "BRL",
        ),
    ],
)
def test_olx_in_its_other_layouts(url, body, currency):
    offer = first(page(body), url)
    assert (offer.sku, offer.price, offer.currency) == ("1200000001", 1250, currency)


def prices(offer):
    return offer.price, offer.conditional_price, offer.price_condition, offer.confidence


def test_subscribe_and_save_is_a_price_on_a_condition():
    ways = (
        f'<div id="corePrice_feature_div">{amazon_tag("$19.00")}</div>'
        f'<div id="snsAccordionRowMiddle">{amazon_tag("$19.00")}</div>'
        f'<div id="newAccordionRow_1">{amazon_tag("$20.00")}</div>'
    )
    offer = first(made.amazon_item(ways), "https://www.amazon.com/dp/B000KETTLE")
    assert prices(offer) == (20, 19, "subscription", 1)
    row = '<div class="a-row">$19.00 with Subscribe &amp; Save discount</div>'
    listing = made.amazon_search("$20.00").replace("</span></div>", f"</span>{row}</div>")
    assert prices(first(listing, "https://www.amazon.com/s?k=a")) == (20, 19, "subscription", 1)


@pytest.mark.parametrize(("buy_now", "price"), [("$20.00", 20), ("", None)])
def test_a_bid_is_a_price_on_a_condition(buy_now, price):
    expected = (price, 5, "bid", price and 1)
    boxes = (
        f'<div class="x-{kind}-price"><div class="x-price-primary">{tag}</div></div>'
        for kind, tag in (("bid", "$5.00"), ("bin", buy_now))
    )
    item = page(made.marked("5.00", "USD") + "".join(boxes))
    offer = first(item, "https://www.ebay.com/itm/110000000001")
    assert (prices(offer), offer.currency, offer.availability) == (expected, "USD", "in_stock")
    rows = [f'<span class="s-card__price">{tag}</span>' for tag in ("$5.00", buy_now) if tag]
    rows.insert(1, '<p class="s-card__attribute-row"><span>3 bids</span></p>')
    [card] = read(made.ebay_search(rows), "https://www.ebay.com/sch/i.html?_nkw=a").readings
    assert prices(card.offer) == expected
    assert "price" not in card.unread
