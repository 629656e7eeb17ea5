"""Made-up miniatures of each shop: a listing, and the page of the item that it lists first."""

import html
import json
from typing import NamedTuple

from pricelake.spiders.readers import read as read_bytes


def read(body, url, **options):
    text = body if isinstance(body, str) else json.dumps(body)
    return read_bytes(text.encode(), url, **options)


def page(body, head="", body_class=""):
    return f'<html><head>{head}</head><body class="{body_class}">{body}</body></html>'


def script(name, value):
    return f"<script>{name} = {json.dumps(value, separators=(',', ':'))};</script>"


def marked(price, currency, **more):
    offer = {"@type": "Offer", "price": price, "priceCurrency": currency, "seller": "Potters Ltd"}
    product = {"@type": "Product", "name": "Tin kettle", "offers": offer, **more}
    return f'<script type="application/ld+json">{json.dumps(product)}</script><h1>Tin kettle</h1>'


def amazon_tag(text, more=""):
    return f'<span class="a-price" {more}><span class="a-offscreen">{text}</span></span>'


def amazon_search(price, after=""):
    return page(
        '<div data-component-type="s-search-result" data-asin="B000KETTLE"><h2>Potters</h2>'
        '<a href="/sspa/click?url=x"><h2>Tin kettle</h2></a>'
        f'<div data-cy="price-recipe">{amazon_tag(price)}</div></div>{after}'
    )


def amazon_item(box):
    return page(f'<h1><span id="productTitle">Tin kettle</span></h1>{box}')


def ebay_search(rows, after=""):
    prices = "".join(f"<div>{row}</div>" for row in rows)
    return page(
        '<li class="s-card"><a href="/itm/123456">Shop here</a></li><ul class="srp-results">'
        '<li class="s-card"><a href="/itm/110000000001?hash=x"><div class="s-card__title">'
        '<span class="s-card__new-listing">New listing</span>Tin kettle</div></a>'
        f'<div class="s-card__subtitle"><span>Pre-owned</span></div>{prices}</li>{after}</ul>'
    )


def daraz_search(total=1, **counts):
    card = {"name": "Tin kettle", "itemId": "77", "skuId": "701", "price": "1250", "inStock": True}
    card |= {"itemUrl": "//www.daraz.lk/products/kettle-i77.html?search=1", "sellerName": "Potters"}
    return {"mods": {"listItems": [card]}, "mainInfo": {"totalResults": str(total), **counts}}


def daraz_item(states):
    colours = [{"vid": "1", "name": "Red"}, {"vid": "2", "name": "Blue"}]
    skus = [{"skuId": "702", "propPath": "9:2"}, {"skuId": "701", "propPath": "9:1"}]
    fields = {
        "product": {"title": "Tin kettle"},
        "primaryKey": {"skuId": "701"},
        "productOption": {
            "skuBase": {"properties": [{"pid": "9", "values": colours}], "skus": skus}
        },
        "skuInfos": states,
    }
    return page(script("var __moduleData__", {"data": {"root": {"fields": fields}}}))


def alibaba_search(total=1):
    card = {"productId": "1600000001", "title": "Tin <b>kettle</b>", "price": "$2.50 - $3.10"}
    card |= {"moqV2": "Min. order: 1,000 pieces", "productUrl": "//click.example/x?id=4"}
    state = {"_offer_list": {"offerResultData": {"offers": [card], "totalCount": total}}}
    return page(script("window.__page__data_sse10", state))


def alibaba_item(prices):
    state = {"product": {"subject": "Tin kettle", "price": prices, "moq": 1000}}
    return page(script("window.detailData", {"globalData": state}))


OLX_AD = {
    "id": 900000001,
    "title": "Tin kettle",
    "url": "https://www.olx.ro/d/oferta/ceainic-IDab1.html?reason=search",
    "price": {"regularPrice": {"value": 45, "currencyCode": "RON"}},
    "params": [{"key": "state", "normalizedValue": "used"}],
}


def olx_page(state):
    return page(script("window.__PRERENDERED_STATE__", json.dumps(state)))


def shopify_product(number=1):
    variants = [
        {"id": number * 10, "title": "1 l", "sku": "K", "price": "20.00", "available": True},
        {"id": number * 10 + 1, "title": "2 l", "sku": "K", "price": "30.00", "available": False},
    ]
    return {"title": "Tin kettle", "handle": f"kettle-{number}", "variants": variants}


SHOPIFY_VARIANTS = [
    {"id": 10, "public_title": "1 l", "sku": "K", "price": 2000},
    {"id": 11, "public_title": "2 l", "sku": "K", "price": 3000},
]
SHOPIFY_ITEM = page(
    marked("20.00", "CAD"),
    script("window.ShopifyAnalytics", {})
    + script("Shopify.currency", {"active": "CAD"})
    + script("var meta", {"product": {"variants": SHOPIFY_VARIANTS}})
    + script("var stock", [{"id": 11, "title": "2 l", "available": False}]),
)


def woo_product(number, query="", price="2000", **more):
    prices = {"price": price, "currency_code": "EUR", "currency_minor_unit": 2}
    link = f"https://shop.example/product/kettle/{query}"
    return {"id": number, "name": "Tin kettle", "permalink": link, "prices": prices, **more}


def woo_item(price="20.00", currency="EUR"):
    variations = [
        {"variation_id": 6, "attributes": {"attribute_pa_size": "1l"}, "display_price": 20},
        {"variation_id": 7, "attributes": {"attribute_pa_size": "2l"}, "display_price": 30},
    ]
    return page(
        f'{marked(price, currency)}<form class="variations_form" data-product_id="5" '
        f'data-product_variations="{html.escape(json.dumps(variations))}"></form>',
        body_class="single single-product postid-5 woocommerce",
    )


def magento_reply(current=1, pages=1, total=1):
    least = {"final_price": {"value": 20.0, "currency": "EUR"}, "regular_price": {"value": 25.5}}
    item = {"sku": "K", "name": "Tin kettle", "url_key": "kettle", "url_suffix": ".html"}
    item |= {"stock_status": "IN_STOCK", "price_range": {"minimum_price": least}}
    paging = {"current_page": current, "total_pages": pages}
    return {"data": {"products": {"items": [item], "page_info": paging, "total_count": total}}}


def rss(*items):
    namespace = 'xmlns:g="http://base.google.com/ns/1.0"'
    listed = "".join(f"<item><g:id>K</g:id><title>Tin kettle</title>{one}</item>" for one in items)
    return f'<?xml version="1.0"?><rss {namespace}><channel>{listed}</channel></rss>'


class Shop(NamedTuple):
    listing_url: str
    listing: object
    item_url: str
    item: str
    price: str
    currency: str
    offers: int = 1


SHOPS = {
    "amazon": Shop(
        "https://www.amazon.de/s?k=kettle",
        amazon_search("1.299,00 €"),
        "https://www.amazon.de/Tin-kettle/dp/B000KETTLE/ref=sr_1_1?qid=1",
        amazon_item(f'<div id="corePrice_feature_div">{amazon_tag("1.299,00€")}</div>'),
        "1299",
        "EUR",
    ),
    "ebay": Shop(
        "https://www.ebay.com.au/sch/i.html?_nkw=kettle",
        ebay_search(['<span class="s-card__price">AU $18.50</span>']),
        "https://www.ebay.com.au/itm/tin-kettle/110000000001",
        page(
            '<h1 class="x-item-title__mainTitle">Tin ket<wbr>tle</h1><b class="mbg-nw">potters</b>'
            '<div class="x-price-primary">AU $18.50</div>'
        ),
        "18.50",
        "AUD",
    ),
    "alibaba": Shop(
        "https://www.alibaba.com/trade/search?SearchText=kettle",
        alibaba_search(),
        "https://www.alibaba.com/product-detail/Tin-kettle_1600000001.html?spm=a",
        alibaba_item({"productRangePrices": {"priceRangeText": "$2.50 - $3.10"}}),
        "2.50",
        "USD",
    ),
    "daraz": Shop(
        "https://www.daraz.lk/catalog/?ajax=true&q=kettle",
        daraz_search(),
        "https://www.daraz.lk/products/tin-kettle-i77-s701.html",
        daraz_item({"701": {"stock": 3, "price": {"salePrice": {"value": 1250}}}}),
        "1250",
        "LKR",
        offers=2,
    ),
    "olx": Shop(
        "https://www.olx.ro/oferte/q-ceainic/",
        olx_page({"listing": {"listing": {"ads": [OLX_AD, OLX_AD], "totalPages": 1}}}),
        "https://www.olx.ro/d/oferta/ceainic-IDab1.html",
        olx_page({"ad": {"ad": OLX_AD}}),
        "45",
        "RON",
    ),
    "shopify": Shop(
        "https://shop.example/products.json?limit=250&page=1&currency=CAD",
        {"products": [shopify_product()]},
        "https://shop.example/collections/all/products/kettle-1",
        SHOPIFY_ITEM,
        "20",
        "CAD",
        offers=2,
    ),
    "woocommerce": Shop(
        "https://shop.example/wp-json/wc/store/v1/products?per_page=100",
        [
            woo_product(5),
            woo_product(6, "?attribute_pa_size=1l", variation="Size: 1 litre"),
            woo_product(7, "?attribute_pa_size=2l", "3000", variation="Size: 2 litres"),
        ],
        "https://shop.example/product/kettle/",
        woo_item(),
        "20",
        "EUR",
        offers=3,
    ),
    "magento": Shop(
        "https://shop.example/graphql?query={products(currentPage:1)}",
        magento_reply(),
        "https://shop.example/kettle.html",
        page(
            f'{marked("20", "EUR")}<form id="product_addtocart_form" data-product-sku="K"></form>',
            body_class="catalog-product-view",
        ),
        "20",
        "EUR",
    ),
    "merchant-feed": Shop(
        "https://shop.example/feed.xml",
        rss("<link>https://shop.example/kettle?utm_source=g</link><g:price>20.00 EUR</g:price>"),
        "https://shop.example/kettle",
        page(marked("20", "EUR", sku="K")),
        "20",
        "EUR",
    ),
}
