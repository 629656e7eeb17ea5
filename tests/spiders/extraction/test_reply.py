import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricelake.config.sites import Site
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.reply import MAX_BYTES, read_page
from tests.spiders.extraction.pages import BUY, URL, card, json_ld, page, read, stated_offer

FOR_SALE = f'<p class="price">$48</p>{BUY}'
CAPTCHA = '<script src="https://captcha-delivery.com/c.js"></script>'
GRID = "<ul>" + "".join(map(card, range(8))) + "</ul>"
PROSE = "<p>We tried nine teapots, and the one that we liked most costs about $48 in shops.</p>"
RANGE = {"@type": "AggregateOffer", "lowPrice": 5, "highPrice": 9}

KINDS = {
    "grid": (page(GRID, name="Cups"), "listing"),
    "one card": (page(f"<ul>{card(1)}</ul>", name="Cups"), "listing"),
    "unpriced cards": (page(f"<ul>{card(1, 'Unavailable')}</ul>", name="Cups"), "listing"),
    "marked-up category": (
        page(GRID, name="Cups", head=json_ld(name="Cups", offers=RANGE)),
        "listing",
    ),
    "sorted list of unlinked cards": (page(f"<p>Sort by</p>{FOR_SALE}", name="Cups"), "other"),
    "product with neighbours": (page(FOR_SALE + GRID), "product"),
    "article": (page(PROSE, name="The best teapots"), "other"),
    "delivery terms": (
        page("<p>Standard: $4.95</p><p>Express: $9.95</p>", name="Delivery"),
        "other",
    ),
    "outage": (page("<p>The service is unavailable.</p>", name="Back soon"), "other"),
    "wall by title": (page("", name="Just a moment..."), "blocked"),
    "wall by words": (
        page("<p>Please verify that you are a human.</p>", name="Hold on"),
        "blocked",
    ),
    "wall by script": (f"<html><body>{CAPTCHA}", "blocked"),
    "product with a captcha": (page(FOR_SALE + "Are you a robot?", head=CAPTCHA), "product"),
    "form with a captcha": (page("<textarea></textarea>Are you a robot?", name="Contact"), "other"),
    "soft 404": (page(GRID, name="Page not found"), "gone"),
    "soft 404 in German": (page("", name="404 - Seite nicht gefunden"), "gone"),
    "soft 404 with a price": (page("<p>Free delivery over $35</p>", name="Oops! 404"), "gone"),
    "product named like one": (page(FOR_SALE, name="404 Not Found"), "product"),
    "unpriced model 404": (page("<p>A fine car.</p>", name="Roadster - 404"), "other"),
    "article on errors": (page(PROSE, name="How to mend a page not found error"), "other"),
    "empty shell": ("<title>Page not found</title><div id=app></div>", "other"),
}


@pytest.mark.parametrize(("html", "kind"), KINDS.values(), ids=KINDS)
def test_kind(html, kind):
    extraction = read(html)
    assert (extraction.kind, bool(extraction.readings)) == (kind, kind in ("product", "listing"))


def test_a_price_selector_does_not_make_a_category_a_product():
    site = Site(name="s", start_urls=[URL], fields={"price": "main .price"})
    assert read(page(GRID, name="Cups"), site=site).kind == "listing"


def test_a_products_review_form_is_not_its_page():
    assert read(page(FOR_SALE), f"{URL}/reviews/add/").kind == "other"


def test_the_document_keeps_its_links():
    assert len(read(page(FOR_SALE + GRID)).document.css("a[href]")) == 17


@pytest.mark.parametrize(("href", "canonical"), [("/t", "https://shop.example/t"), ("/", URL)])
def test_canonical_url(href, canonical):
    [reading] = read(page(FOR_SALE, head=f'<link rel="canonical" href="{href}">')).readings
    assert reading.canonical_url == canonical


def test_the_declared_character_set_is_used():
    body = page(FOR_SALE, name="Чайник").encode("cp1251")
    extraction = read_reply(body, URL, content_type="text/html; charset=windows-1251")
    assert extraction.readings[0].offer.name == "Чайник"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_byte_order_mark_changes_nothing(encoding):
    body = page(FOR_SALE, name="Чайник").encode(encoding)
    extraction = read_reply(body, URL, content_type="text/html; charset=utf-8")
    assert extraction.document.html == HtmlPage(page(FOR_SALE, name="Чайник"), URL).document.html


def test_a_broken_byte_costs_only_its_letter():
    body = page(FOR_SALE, name="Red kettle").encode().replace(b"Red", b"R\xffd")
    extraction = read_reply(body, URL, content_type="text/html; charset=utf-8")
    assert extraction.readings[0].offer.name == "R\ufffdd kettle"


@pytest.mark.parametrize(
    "body",
    [b"", b'{"a": "<b>"}', b"%PDF-1.7 <<", b"<p>" + b" " * MAX_BYTES, b"<div>" * 100_000],
    ids=["empty", "json", "pdf", "too large", "too deep"],
)
def test_what_is_not_read(body):
    extraction = read_reply(body, URL)
    assert (extraction.kind, extraction.document) == ("other", None)


def test_json_too_deep_costs_only_itself():
    head = f'<script type="application/ld+json">{"[" * 100_000}</script>'
    assert read(page(FOR_SALE, head=head)).readings[0].offer.price == 48


@given(st.binary(), st.text(max_size=20))
def test_any_bytes_at_any_url(body, url):
    assert read_reply(b"<p>" + body, url).kind == "other"


NAMES = """@type @id name url sku gtin price lowPrice offers hasVariant priceSpecification
priceCurrency availability seller image aggregateRating"""
KEYS = st.sampled_from(NAMES.split())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@given(
    st.dictionaries(KEYS, VALUES, max_size=4),
    st.lists(st.dictionaries(KEYS, VALUES, max_size=3), max_size=3),
)
def test_any_markup_gives_distinct_offers_with_sound_prices(product, stated):
    head = json_ld(**{"offers": [stated_offer(48) | one for one in stated], **product})
    found = [
        reading.offer for reading in read_page(HtmlPage(page(FOR_SALE, head=head), URL)).readings
    ]
    assert len({(o.sku, o.variant, o.seller, o.condition) for o in found}) == len(found) > 0
    assert all(o.price is None or o.price > 0 for o in found)


PARTS = ["<h1>", "</h1>", "<div>", "</div>", "<sup>", "<del>", "<a href=/x>", "<img>", "<td>", BUY]
WORDS = [
    "<p class=price>",
    "<i itemprop=price>",
    "$",
    "€",
    "19",
    ",",
    ".99",
    "-",
    "SKU:",
    "Sold out",
]


@given(st.lists(st.sampled_from(PARTS + WORDS), max_size=30))
def test_any_tag_soup_is_read_and_left_unchanged(parts):
    soup = HtmlPage("".join(parts), URL)
    before = soup.document.html
    assert read_page(soup).document.html == before


def test_a_price_selector_passes_over_a_struck_out_match():
    site = Site(name="s", start_urls=[URL], fields={"price": ".p"})
    body = b"<h1>Lamp</h1><del><b class=p>$120</b></del><b class=p>$60</b>"
    assert read_reply(body, URL, site=site).readings[0].offer.price == 60
