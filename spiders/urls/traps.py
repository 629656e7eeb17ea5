"""The words of addresses that hold no new offer. Each must match a whole segment or name."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE)


ROUTING = _words("route|controller|main_page|module|dispatch|action|act|do|task|view|option|page")
"""Parameters that stand in for a path, as in index.php?route=checkout/cart."""
PAGING = _words("page|paged|p|pg|page[_-]?(no|num|number)|pagina|seite|start|offset|currentpage")
ARRANGING = _words(
    r"""sort.* | order([_-]?(by|way))? | dir(ection)? | product_list_\w+ | limit | per[_-]?page
    | page[_-]?size | sz | srule | resultsperpage | display | layout"""
)
SWITCHING = _words(
    r"(set_?|id_|wmc-)?(currency|curr?|lang|language|locale)(_?code)? | submitcurrency | ___\w+"
)
FILTERING = _words(
    r""".*filters?([_.\[].*)? | .*facets? | query_type_.* | (min|max)[_-]?price | price([_-].*)?
    | pref[nv]\d | pm(in|ax) | rating_filter | query | search | keywords? | print"""
)
_ACTING = _words(
    r"add[_-]?to[_-]?(cart|basket|wishlist|compare) | remove_item | replytocom | _wpnonce"
)
_ASSET = _words(
    r""".*\.(jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|css|js|json|xml|rss|atom|oembed|txt|csv|pdf
    |docx?|xlsx?|pptx?|zip|gz|rar|7z|exe|dmg|apk|mp[34]|mov|avi|webm|wav|woff2?|ttf|eot|ics)"""
)
_NEVER_GOODS = _words(
    r"""log[_-]?(in|out|off) | sign[_-]?(in|out|up) | checkout | my[_-]?account | wish[_-]?lists?
    | (add|remove)[_-]?(to|from)[_-]?\w+ | shopping[_-]?cart | buy_now | add_product
    | (product_)?compare | (write[_-]?(a[_-])?|add[_-]?|product_)?reviews?(_write)? | sendfriend
    | (set|switch|change)[_-]?(currency|language|lang|locale|country) | i18n
    | wp-(admin|login|json) | cdn-cgi | catalogsearch | (forgot|reset|lost)[_-]?password"""
)
# A shop may sell these, so they count only at the top of the path or before a verb.
_MAYBE_GOODS = _words(
    r"""cart | basket | bag | accounts? | customer | register | password | admin | search | auth
    | currency | currencies | language | locale | localization | newsletter
    | warenkorb | kasse | konto | anmelden | panier | connexion | mon-compte | carrito | carrello
    | winkelwagen | koszyk"""
)
_VERB = _words("add | remove | delete | update | change | switch | set | clear")
_SHELF = _words("products? | items? | p | collections? | (product-)?categor(y|ies) | c")
_TOP = _words(r"[a-z]{2}([_-][a-z]{2})? | shop | store | index | common")


def is_trap(url: str) -> bool:
    """Whether it is a cart, login, wishlist, review form, search, switch or asset."""
    parts = urlsplit(url)
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    routes = [value for name, value in pairs if ROUTING.fullmatch(name)]
    return (
        bool(_ASSET.fullmatch(parts.path))
        or any(_ACTING.fullmatch(name) for name, _ in pairs)
        or any(_VERB.fullmatch(route) for route in routes)
        or any(_trap_path(path) for path in (unquote(parts.path), *routes))
    )


def _trap_path(path: str) -> bool:
    segments = [re.sub(r"\.(php|html?|aspx?|jsp)$", "", s) for s in path.split("/") if s]
    for n, segment in enumerate(segments):
        if n and _SHELF.fullmatch(segments[n - 1]):
            continue
        if _NEVER_GOODS.fullmatch(segment):
            return True
        if _MAYBE_GOODS.fullmatch(segment) and (
            all(_TOP.fullmatch(above) for above in segments[:n])
            or any(_VERB.fullmatch(below) for below in segments[n + 1 :])
        ):
            return True
    return False
