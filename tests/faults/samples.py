"""Sound, made-up input of each kind, for the fuzz test to damage."""

import json
from decimal import Decimal

import pyarrow as pa

from tests.spiders.extraction.pages import BUY, URL, card, json_ld, page, stated_offer
from tests.spiders.readers.miniatures import SHOPS, rss

OFFER = stated_offer(
    "48.00",
    sku="T1",
    url="/p/teapot?variant=1",
    highPrice=60,
    availability="InStock",
    seller={"name": "Potters"},
    eligibleQuantity={"minValue": 2},
    shippingDetails={"shippingRate": {"value": 4.5}},
    priceSpecification=[{"priceType": "ListPrice", "price": 70}],
)
PRODUCT = {
    "@type": "Product",
    "@id": "#a",
    "name": "Iron teapot",
    "gtin13": "4006381333931",
    "image": [{"url": "/a.jpg"}],
    "description": "<b>Heavy</b> &amp; black",
    "aggregateRating": {"ratingValue": 4, "bestRating": 5},
    "offers": [OFFER, {"@id": "#a"}],
}
STATE = {
    "title": "Iron teapot",
    "price": {"centAmount": 4800, "currency": "USD", "fractionDigits": 2},
    "variants": [{"title": f"{n} l", "sku": n, "price": n * 4800, "inStock": True} for n in (1, 2)],
}
_OTHER = {"name": "Cup 1", "url": "/p/cup-1", "offers": [OFFER | {"url": "/p/cup-1"}]}
NEIGHBOURS = [
    ("application/ld+json", PRODUCT | _OTHER),
    ("application/json", STATE | {"title": "Cup 1"}),
]
_SHOWN = f'<p class="price"><del>$60</del> $48<sup>00</sup></p><p>SKU: T1</p>In stock {BUY}'
PLAIN_PAGE = page(f'<p class="price">$48.00</p>{BUY}')
_TAGS = (
    '<meta charset="utf-8"><base href="/p/"><link rel="canonical" href="/p/teapot">'
    '<meta property="og:price:amount" content="48.00"><meta property="og:image" content="a.jpg">'
    '<meta property="og:site_name" content="Hearth"><style>.a{text-decoration:line-through}</style>'
)
_MICRODATA = (
    '<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Iron teapot</b>'
    '<p itemprop="offers" itemscope><i itemprop="price">48,00 €</i></p></div>'
)
_SIZES = "<select><option>1 l - $48.00</option><option>6 x 2 l - $96.00</option></select>"
_GRID = f"<ul>{''.join(map(card, range(4)))}</ul>"
_PAGER = '<p class="pager"><b>1</b> <a href="?page=2">2</a> <a rel="next" href="?page=2">Next</a>'
FEED = rss(
    "<link>https://shop.example/kettle</link><g:price>20.00 EUR</g:price><g:gtin>4006381333931"
    "</g:gtin><g:sale_price>15 EUR</g:sale_price><g:shipping><g:price>3 EUR</g:price></g:shipping>"
    "<g:sale_price_effective_date>2025-01-01T00:00+01:00/2025-12-31</g:sale_price_effective_date>"
)
REPLIES = [
    (URL, page(_SHOWN, head=json_ld(**PRODUCT))),
    (URL, page(_SHOWN, head=json_ld(hasVariant=[PRODUCT, PRODUCT | {"color": "Red"}]))),
    (URL, page(_SHOWN, head=f"<script>state = {json.dumps(STATE)}</script>")),
    (URL, page(BUY, head=f"<script>state = {json.dumps(STATE)}</script>")),
    (URL, page(_SHOWN + _SIZES + _GRID, head=_TAGS)),
    (URL, page(_MICRODATA, lang="de")),
    (URL, page(_GRID + _PAGER, name="Cups", head=json_ld(**_OTHER))),
    (URL, page("Verify that you are human", name="Oops! 404 - page not found")),
    (URL, FEED),
    (URL, "id\ttitle\tprice\tlink\nK\tTin kettle\t20.00 EUR\thttps://shop.example/kettle\n"),
    *((shop.item_url, shop.item) for shop in SHOPS.values()),
    *(
        (shop.listing_url, found if isinstance(found := shop.listing, str) else json.dumps(found))
        for shop in SHOPS.values()
    ),
]

ROW = {"name": "Tin kettle", "sku": "K", "price": 20.5, "currency": "EUR", "url": URL}
ROW |= {"gtin": "4006381333931", "min_order": 2, "rating": 4.5, "stock": "yes", "shipping": "3 €"}
CSV = (
    "Name;SKU;Price (EUR);Sale price;Date;MOQ;Quantity;Rating;Link\n"
    f'"Tin &amp; kettle";K;1.299,00 €;999;31.01.2025 10:00 GMT+2;2;1,5;4;{URL}\n'
    "Cup;C;5,50;;2 March 2025 5pm;1;2e1;3;\nMug;M;7;;45000;1;1;1;\n"
)
COLUMNS = [
    *(pa.array([2**62], kind) for kind in (pa.timestamp("ms"), pa.timestamp("ns"), pa.uint64())),
    *(
        pa.array([value])
        for value in (float("nan"), 1e308, b"\xff", [1], {"a": 1}, Decimal(10**37))
    ),
    pa.array([2**31 - 1], pa.date32()),
    pa.array([2**62], pa.duration("s")),
    pa.array([1], pa.timestamp("s", "Nowhere/Land")),
    pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())),
    pa.array([b"\xff"]).view(pa.string()),
]
SITE_FILE = """start_urls: ["https://shop.example/?lang=en"]
currency: EUR
locale: de_DE
country: DE
hosts: [cdn.shop.example]
exclude: ["/a{1,2}/(b|c)"]
fields: {price: "p.price > b:nth-child(2)"}
throttle: {delay: 1.5}
schedule:
  cron: "*/5 1-6 * * mon"
  timezone: Europe/Berlin
  window: "22:00-06:00"
  start: 2025-01-01
  end: 2026-01-01
"""
RATES = [
    "date,base,quote,rate\n2025-03-14,EUR,USD,1.0889\n",
    '<?xml version="1.0" encoding="UTF-8"?>'
    '<a><Cube time="2025-03-14"><Cube currency="USD" rate="1.08"/></Cube></a>',
]
TEXTS = [
    *("Wed, 21 Oct 2015 07:28:00 +0100", "120", "Was $1,299.00 now US $999", "35€ 99", "85p 48¢"),
    *("26 to 50 zł", "CHF 1’299.–", "6 x 330 ml, pack of 2", "1.500 kg", "4006381333931", '½" 2.0'),
]
URLS = [
    "https://user:pw@www.shop.example:443/a/../b%7e;jsessionid=1/p1?utm_source=x&b=%2f&ref=a#top",
    "//shop.example/en/c/cups/page/2?sort=price&page=3&route=product/view&color=red",
    "./%2e/.;jsessionid=1/x.html?q=%41",
]
ROBOTS = (
    "User-agent: *\nDisallow: /*a*b$\nAllow: /a%2f\nCrawl-delay: 1.5\n"
    "Request-rate: 1/5s 0100-0200\n"
    "Visit-time: 0100-0200\nSitemap: https://shop.example/s.xml\nUser-agent: x\nAllow: /\n"
)
SITEMAP = (
    '<?xml version="1.0" encoding="UTF-8"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap">'
    f"<url><loc>{URL}</loc><lastmod>2025-01-01T10:00+01:00</lastmod><!-- a --></url></urlset>"
)
FORM = (
    '<base href="/a/"><form id="f" action="/search?a=1" method="get" role="search">'
    '<label for="q">Search</label><input type="search" name="q" id="q"><select name="c">'
    '<option>All</option></select></form><button form="f">Search</button>'
)
