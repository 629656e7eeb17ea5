"""Made-up pages for the extraction tests."""

import json

from pricelake.spiders.extraction import read_reply

URL = "https://shop.example/p/teapot"
BUY = "<button>Add to cart</button>"


def page(content, *, head="", name="Iron teapot", lang="en"):
    return f"""<!doctype html><html lang="{lang}"><head><title>{name} | Hearth</title>{head}</head>
    <body><header><a href="/">Hearth</a> Basket: <span class="price">$7.00</span></header>
    <main><div><h1>{name}</h1>{content}</div></main><footer>Gift cards from $10</footer>"""


def card(number, price="$5.00"):
    return f"""<li><a href="/p/cup-{number}"><img src="cup.jpg"></a>
    <a href="/p/cup-{number}">Cup {number}</a><p class="price">{price}</p>{BUY}</li>"""


def json_ld(**product):
    stated = {"@type": "Product", "name": "Iron teapot", **product}
    return f'<script type="application/ld+json">{json.dumps(stated)}</script>'


def stated_offer(price, **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "USD", **more}


def read(html, url=URL, **options):
    return read_reply(html.encode(), url, **options)


def offers(html, url=URL, **options):
    return [reading.offer for reading in read(html, url, **options).readings]


def offer(html, url=URL, **options):
    [only] = offers(html, url, **options)
    return only
