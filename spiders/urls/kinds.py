"""What the words of a URL say that it leads to: a product, a category, prose or a trap."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

from pricelake.core.url_rules import split
from pricelake.spiders.urls.parameters import ROUTING, words

_PRODUCTS = "products?|produkt[ey]?|produits?|produc?tos?|prodott[oi]|producten|items?|p|dp"
_PRODUCT = re.compile(
    rf"/({_PRODUCTS})/.|[?&](products?_id=|id_product=|pn?=\d{{5}})|[_-]\d+(/|\.html?)?$"
)
_CATEGORY = re.compile(r"categor|kategor|collection|catalog|/(shop|store|c|products)(/|$)")
_PROSE = re.compile(r"/(blogs?|news|pages|about|contact|help|faq|terms|privacy|polic(y|ies))\b")
_REVIEWS = re.compile(r"/([^/]*)/reviews?(/(add|new|write))?/?([?#]|$)|/product-reviews/")

_ASSET = words(
    r""".*\.(jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|css|js|json|xml|rss|atom|oembed|txt|csv|pdf
    |docx?|xlsx?|pptx?|zip|gz|rar|7z|exe|dmg|apk|mp[34]|mov|avi|webm|wav|woff2?|ttf|eot|ics)"""
)
# Each of the following must match a whole segment of a path, or a whole parameter.
_ACTION = words(
    r"""(\w+[._-]?)?add[_-]?to[_-]?(cart|basket|wishlist|compare)
    | remove_item | replytocom | _wpnonce"""
)
_VERB = words("add | remove | delete | update | change | switch | set | clear")
_ACTING_ROUTE = words(rf"{_VERB.pattern} | buy | add[_-]?(item|cart) | product/compare")
_NEVER_GOODS = words(
    r"""log[_-]?(in|out|off) | sign[_-]?(in|out|up) | checkout | my[_-]?account | wish[_-]?lists?
    | (add|remove)[_-]?(to|from)[_-]?\w+ | shopping[_-]?cart | buy_now | add_product
    | (product_)?compare | (write[_-]?(a[_-])?|add[_-]?|product_)?reviews?(_write)? | sendfriend
    | (set|switch|change)[_-]?(currency|language|lang|locale|country) | i18n
    | wp-(admin|login|json) | cdn-cgi | catalogsearch | (forgot|reset|lost)[_-]?password"""
)
_CART = words("cart | basket | warenkorb | panier | carrito | carrello | winkelwagen | koszyk")
# A shop may sell these, so they count only at the top of the path or before a verb.
_MAYBE_GOODS = words(
    rf"""{_CART.pattern} | bag | accounts? | customer | register | password | admin | search | auth
    | currency | currencies | language | locale | localization | newsletter
    | kasse | konto | anmelden | connexion | mon-compte"""
)
_SUSPECT = words(f"{_ACTION.pattern} | {_NEVER_GOODS.pattern} | {_MAYBE_GOODS.pattern}")
_BEFORE_A_NAME = words(f"{_PRODUCTS} | collections? | (product-)?categor(y|ies) | c")
_AFTER_A_NAME = words("p | dp")
_TOP = words(r"[a-z]{2}([_-][a-z]{2})? | shop | store | index | common")
_EXTENSION = re.compile(r"\.(php|html?|aspx?|jsp)(?=/|$)")


def looks_like_product(url: str) -> bool:
    return bool(_PRODUCT.search(_tail(url))) and not re.search("[ck]ategor", split(url)[1])


def looks_like_category(url: str) -> bool:
    return bool(_CATEGORY.search(_tail(url)))


def looks_like_prose(url: str) -> bool:
    return bool(_PROSE.search(_tail(url)))


def looks_like_reviews(url: str) -> bool:
    """Such a page repeats a product's name and price, but is not its page."""
    found = _REVIEWS.search(url)
    return bool(found and (found[2] or not _BEFORE_A_NAME.fullmatch(found[1] or "")))


@lru_cache(maxsize=4096)  # Menus repeat on every page, and a card has several links.
def is_trap(url: str, *, on_card: bool = False) -> bool:
    """Whether it is a cart, login, wishlist, review form, search, switch or asset.

    `on_card`: a link such as /bag/tote may be a product's, though it is too doubtful to request.
    """
    _, path, query = split(url.partition("#")[0])
    if _ASSET.fullmatch(path):
        return True
    if not query:
        return _is_trap_path(unquote(path), on_card)
    pairs = parse_qsl("&".join(query), keep_blank_values=True)
    routes = [value for name, value in pairs if ROUTING.fullmatch(name)]
    acts = any(_VERB.fullmatch(name) for name, _ in pairs)
    return (
        any(_ACTION.fullmatch(word) for pair in pairs for word in pair)
        or any(map(_ACTING_ROUTE.fullmatch, routes))
        or any(_is_trap_path(one, on_card, acts) for one in (unquote(path), *routes))
    )


def _is_trap_path(path: str, on_card: bool, acts: bool = False) -> bool:
    """`acts`: a parameter is a verb, as in /cart?add=1."""
    segments = list(filter(None, _EXTENSION.sub("", path).split("/")))
    for n, segment in enumerate(segments):
        if not _SUSPECT.fullmatch(segment):
            continue
        above, below = segments[:n], segments[n + 1 :]
        before, after = "".join(above[-1:]), "".join(below[:1])
        if _BEFORE_A_NAME.fullmatch(before) or _AFTER_A_NAME.fullmatch(after):
            # A product or a category may have any name, but for that of an action.
            if _ACTION.fullmatch(segment) or _VERB.fullmatch(after):
                return True
            continue
        is_department = on_card and after and not _CART.fullmatch(segment)
        if (
            not _MAYBE_GOODS.fullmatch(segment)
            or (acts or any(map(_VERB.fullmatch, below)))
            or (all(map(_TOP.fullmatch, above)) and not is_department)
        ):
            return True
    return False


def _tail(url: str) -> str:
    return url.removeprefix(split(url)[0]).lower()
