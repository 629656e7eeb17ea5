"""Made-up shops, whose pages are read together."""

from decimal import Decimal

from tests.spiders.extraction.pages import BUY, json_ld, stated_offer


def page(number, box, *, head="", heading="h1", buy=BUY):
    name = f"Teapot {number}"
    tag = heading.partition(" ")[0]
    return f"""<!doctype html><html lang="en"><head><title>{name} | Hearth</title>{head}</head>
    <body><main><div><{heading}>{name}</{tag}>{box}{buy}</div></main></body></html>"""


def price_of(number):
    return Decimal(f"{20 + 7 * number}.90")


def decoy_of(number):
    """Dearer than the product or cheaper, in turn."""
    return price_of(number) + (6 if number % 2 else -6)


def amounts(**by_class):
    return "".join(f'<p class="{name}">${amount}</p>' for name, amount in by_class.items())


def markup(number, price=None):
    offer = stated_offer(str(price or price_of(number)))
    return json_ld(name=f"Teapot {number}", offers=offer)


def two_amounts(number, *, marked=False, price_in="qb"):
    """Nothing tells the price from the other amount, unless the page is `marked`."""
    shown = dict.fromkeys(("qa", "qb"), decoy_of(number)) | {price_in: price_of(number)}
    return page(number, amounts(**shown), head=markup(number) if marked else "")


def url_of(number):
    return f"https://shop.example/p/teapot-{number}"


def replies(pages):
    """`pages` are by number."""
    return [(html.encode(), url_of(number)) for number, html in pages.items()]
