"""Made-up shops that show each page under many URLs, with no canonical link and no SKU.

Each has traps: variants alike in price and nearly in text, and listings of several pages. Every
reply has a new token, time and recommendations, and echoes its URL.
"""

import html
import random
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qsl

from pricelake.config.site_files import site_or_default
from pricelake.core import urls
from pricelake.lake.batch_writer import BatchWriter
from pricelake.spiders.extraction import read_reply
from tests.shop_server import publish

CATEGORIES = ("lamps", "rugs", "chairs", "vases")
FINISHES = ("oak", "ash")
PER_PAGE = 4
_WORDS = [
    "amber",
    "birch",
    "cedar",
    "dune",
    "ember",
    "fjord",
    "grove",
    "heath",
    "iris",
    "juniper",
    "kelp",
    "larch",
    "moss",
    "north",
]

# The URLs of one product. A listing links to the first two, and recommendations to any.
FORMS = {
    "tracking": ["/goods/{slug}", "/goods/{slug}?via={cat}&slot={slot}", "/goods/{slug}?promo=x"],
    "session": ["/goods/{slug}"],
    "prefix": ["/{cat}/{slug}.html", "/sale/{cat}/{slug}.html", "/{slug}.html"],
    "slug": ["/item/{slug}-{id}", "/item/{cat}-offer-{id}", "/item/{id}"],
    "reordered": ["/buy/{first}/{last}", "/buy/{last}/{first}"],
    "case": ["/goods/{slug}", "/Goods/{Slug}", "/GOODS/{slug}"],
    "index": ["/goods/{slug}/", "/goods/{slug}/default.aspx", "/goods/{slug}"],
    "script": ["/p/{id}/{slug}", "/show.php?no={id}", "/p/{id}"],
    "mixed": ["/{cat}/dp/{id}?came={cat}", "/{slug}/dp/{id}/from-{slot}", "/DP/{id}", "/dp/{id}"],
}


@dataclass
class DuplicateShop:
    """Serve it with `ShopServer(otherwise=shop)`. Every fifth product comes in two finishes."""

    forms: list[str]
    size: int = 20
    session: str | None = None
    """Links carry a token. It is new in each "reply", or only for a "visit" that has none."""
    seed: int = 0
    served: list[tuple] = field(default_factory=list)
    """Which page each reply was."""
    surcharged: str | None = None
    """From now on, URLs of this form are another offer, at another price."""

    def __post_init__(self):
        self._random = random.Random(self.seed)
        pairs = [(a, b) for a in _WORDS for b in _WORDS if a < b]
        self._names = self._random.sample(pairs, self.size)
        self._products = {self._path(n, form): n for n in range(self.size) for form in self.forms}

    @classmethod
    def of(cls, kind, **options):
        return cls(FORMS[kind], session="reply" if kind == "session" else None, **options)

    @property
    def offers(self):
        return self.size + len(range(0, self.size, 5)) * len(FINISHES)

    def targets(self):
        """Every URL of a product or a variant, and the first two pages of each listing."""
        plain = [self._path(n, self.forms[0]) for n in range(0, self.size, 5)]
        variants = [_with(path, f"wood={finish}") for path in plain for finish in FINISHES]
        listings = [f"/range/{each}{leaf}" for each in CATEGORIES for leaf in ("", "?leaf=2")]
        return [*self._products, *variants, *listings]

    def page(self, target):
        """Which page a URL shows, or None."""
        path, _, query = target.partition("?")
        asked = dict(parse_qsl(query))
        own = "&".join(f"{k}={v}" for k, v in sorted(asked.items()) if k not in ("wood", "visit"))
        if (n := self._products.get(f"{path}?{own}".rstrip("?"))) is not None:
            is_dearer = self.surcharged and f"{path}?{own}".rstrip("?") == self._path(
                n, self.surcharged
            )
            return "product", n, asked.get("wood"), bool(is_dearer)
        if found := re.fullmatch(r"/range/(\w+)", path):
            return "listing", found[1], int(asked.get("leaf", 1))
        return (path,) if path in ("/", "/about") else None

    def __call__(self, target):
        if not (page := self.page(target)):
            return None
        self.served.append(page)
        token = f"{self._random.getrandbits(48):012x}"
        visit = dict(parse_qsl(target.partition("?")[2])).get("visit", token)
        visit = visit if self.session == "visit" else token
        if page[0] == "product":
            main = self._product(*page[1:])
        else:
            main = self._listing(*page[1:]) if page[0] == "listing" else f"<h1>Us at {page[0]}</h1>"
        menu = "".join(f'<a href="/range/{each}">{each}</a>' for each in CATEGORIES)
        body = (
            f'<html lang="en"><title>Corner Shop</title><nav><a href="/about">About</a>{menu}</nav>'
            f"<main>{main}</main><p>Request {token} at 10:{self._random.randrange(60)} for"
            f" {html.escape(target)}</p></html>"
        )
        if self.session:
            body = re.sub(r'href="([^"]*)', lambda m: _with(m[0], f"visit={visit}"), body)
        return body

    def _path(self, n, form):
        first, last = self._names[n]
        slug, cat = f"{first}-{last}", CATEGORIES[n % len(CATEGORIES)]
        parts = {"slug": slug, "Slug": slug.title(), "first": first, "last": last, "cat": cat}
        path, _, query = form.format(id=7000 + n, slot=n % 7, **parts).partition("?")
        return f"{path}?{'&'.join(sorted(query.split('&')))}".rstrip("?")

    def _name(self, n):
        return " ".join(self._names[n]).title()

    def _product(self, n, finish, surcharged):
        others = self._random.sample(range(self.size), 3)
        tips = "".join(
            f'<li><a href="{self._path(other, form)}">{self._name(other)}</a></li>'
            for other in [*others, (n + 1) % self.size]
            for form in (self._random.sample(self.forms, 1) if other in others[1:] else self.forms)
        )
        base = self._path(n, self.forms[0])
        swatches = "".join(
            f'<a href="{_with(base, f"wood={each}")}">{each.title()}</a>'
            for each in (FINISHES if n % 5 == 0 else ())
        )
        prose = " ".join(random.Random(n).choices(_WORDS, k=40))
        return (
            '<div itemscope itemtype="https://schema.org/Product">'
            f'<h1 itemprop="name">{self._name(n)}</h1>'
            '<p itemprop="offers" itemscope itemtype="https://schema.org/Offer">'
            f'€<span itemprop="price">{20 + n + 9 * surcharged}.50</span>'
            '<meta itemprop="priceCurrency" content="EUR"></p><button>Add to cart</button>'
            f"{swatches}<p>{prose} {finish or ''}</p></div><h2>You may like</h2><ul>{tips}</ul>"
        )

    def _listing(self, category, leaf):
        members = range(CATEGORIES.index(category), self.size, len(CATEGORIES))
        tiles = "".join(
            f'<li class="product"><a href="{self._path(n, self.forms[:2][n % 2 - 1])}">'
            f'<img src="/{n}.jpg" alt=""><h3>{self._name(n)}</h3></a>'
            f'<span class="price">€{20 + n}.50</span><button>Add to cart</button></li>'
            for n in members[(leaf - 1) * PER_PAGE : leaf * PER_PAGE]
        )
        pager = f'<a rel="next" href="/range/{category}?leaf={leaf + 1}">Next</a>'
        more = pager if leaf * PER_PAGE < len(members) else ""
        return f'<h1>{category}</h1><ul class="products">{tiles}</ul>{more}'


def _with(url, pair):
    return f"{url}{'&' if '?' in url else '?'}{pair}"


def land_walk(home, shop, pair=None, origin="http://shop.test"):
    """Publish what a walk would fetch of the products, without the seconds that a crawl takes."""
    writer = BatchWriter(home.lake, site_or_default(home, "shop"))
    for target in (each for each in shop.targets() if shop.page(each)[0] == "product"):
        url, now = (
            urls.normalise(origin + (_with(target, pair) if pair else target)),
            datetime.now(UTC),
        )
        body = shop(url.removeprefix(origin)).encode()
        writer.fetched(url, now, "product", status=200)
        reply_id = writer.store_reply(url, now, "text/html; charset=utf-8", body)
        for reading in read_reply(body, url, content_type="text/html; charset=utf-8").readings:
            writer.observe(reading, now, url, reply_id)
    writer.counts["walks"] = 1
    writer.commit(kind="crawl", scope="site", whole=True, complete=True)
    publish(home, writer.batch_id)
    return writer.batch_id
