"""A made-up shop whose pages are as large as real ones, served by nginx.

The median of 133 real product pages (from two public data sets) has 440 kB, or 86 kB
gzipped, with 1,900 elements, 3,600 attributes, 200 links, 49 scripts, 40 images and 11 kB of text.
A third of their bytes are scripts and a fifth are styles. These pages follow that, with 300 links.
"""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

CARDS_A_PAGE = 48
PRODUCTS_A_CATEGORY = 200

# nginx puts the theme into each page as it sends it, which spares 3 GB of disk.
_NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    types {{ text/html html; text/xml xml; text/plain txt; }}
    charset utf-8; ssi on; gzip on;
    server {{
        listen 127.0.0.1:{port}; root www;
        location / {{ try_files $uri$arg_page.html $uri $uri/index.html =404; }}
    }}
}}
"""
_LAYOUT = "flex grid relative items-center gap-2 px-4 py-2 text-sm md:text-base w-full rounded-md"


class Product(NamedTuple):
    path: str
    name: str
    sku: str
    price: Decimal


class Shop:
    def __init__(self, size: int, origin: str) -> None:
        self.origin, self.random = origin, Random(8)
        syllables = [a + b for a in "bdfgklmnprstvw" for b in ("a", "e", "i", "o", "ar", "en")]
        pick = self.random.choices
        self._words = ["".join(pick(syllables, k=2 + n % 2)) for n in range(6000)]
        self._odds = list(accumulate(1 / rank for rank in range(10, 6010)))
        self._looks = [self._look() for _ in range(300)]
        self.products = [self._product(number) for number in range(size)]
        starts = range(0, size, PRODUCTS_A_CATEGORY)
        self.categories = {
            f"/collections/{self.words(2, '-')}": self.products[at : at + PRODUCTS_A_CATEGORY]
            for at in starts
        }

    def words(self, count: int, between: str = " ") -> str:
        return between.join(self.random.choices(self._words, cum_weights=self._odds, k=count))

    def token(self, size: int) -> str:
        return self.random.randbytes(size // 2).hex()

    def files(self) -> Iterator[tuple[str, str]]:
        yield from self._theme().items()
        yield "/index.html", self._page("Home", "/", "", self._prose(20))
        yield "/robots.txt", f"User-agent: *\nDisallow: /cart\nSitemap: {self.origin}/sitemap.xml\n"
        listed = "".join(f"<url><loc>{self.origin}{p.path}</loc></url>" for p in self.products)
        schema = "http://www.sitemaps.org/schemas/sitemap/0.9"
        yield "/sitemap.xml", f'<urlset xmlns="{schema}">{listed}</urlset>'
        for path, products in self.categories.items():
            for page, at in enumerate(range(0, len(products), CARDS_A_PAGE), 1):
                main = f"<h1>{path[13:].title()}</h1>{self._grid(products[at : at + CARDS_A_PAGE])}"
                if at + CARDS_A_PAGE < len(products):
                    main += f'<a class="next" rel="next" href="{path}?page={page + 1}">Next</a>'
                yield f"{path}{page if at else ''}.html", self._page(path[13:], path, "", main)
            for product in products:
                yield f"{product.path}.html", self._product_page(product, path, products)

    def _product(self, number: int) -> Product:
        name = f"{self.words(2)} M{number}x {self.words(3)}".title()
        price = Decimal(self.random.randrange(500, 90_000)) / 100
        return Product(f"/products/{name.lower().replace(' ', '-')}", name, f"K-{number:05}", price)

    def _tag(self, tag: str, inside: str, more: str = "") -> str:
        return f"<{tag} {self.random.choice(self._looks)}{more}>{inside}</{tag}>\n"

    def _look(self) -> str:
        """A theme has a few hundred kinds of element, and uses them again and again."""
        classes = " ".join([self.words(2, "__"), *self.random.sample(_LAYOUT.split(), 4)])
        hook = f' data-{self.words(1)}="{self.words(2, "-")}"'
        return f'class="{classes}"{hook if self.random.random() < 0.6 else ""}'

    def _link(self, href: str) -> str:
        label = self._tag("div", self._tag("span", self.words(2).title()))
        return self._tag("li", self._tag("a", label, f' href="{href}" title="{self.words(3)}"'))

    def _image(self) -> str:
        file = f"/cdn/{self.token(16)}.jpg"
        sizes = ", ".join(f"{file}?width={width} {width}w" for width in (240, 480, 960, 1920))
        return f'<img src="{file}" srcset="{sizes}" alt="{self.words(3)}" loading="lazy">'

    def _prose(self, count: int) -> str:
        return "".join(self._tag("p", f"{self.words(14).capitalize()}’s.") for _ in range(count))

    def _script(self, count: int) -> str:
        calls = (
            f"function {self.words(1)}(e,t){{var n=e.{self.words(2, '.')}||{{}};if(t<n.length)"
            f'return window.{self.words(1)}("{self.token(12)}",{self.random.randrange(999)})}}'
            for _ in range(count)
        )
        return f"<script>{';'.join(calls)}</script>\n"

    def _theme(self) -> dict[str, str]:
        rules = (
            f".{self.words(2, '__')} .{self.words(1)}{{margin:0 {n % 40}px;color:#{self.token(6)};"
            "display:flex}"
            for n in range(1500)
        )
        head = "".join(
            f'<meta name="{self.words(1)}" content="{self.token(24)}">' for _ in range(17)
        )
        head += "".join(f'<link rel="preload" href="/cdn/{self.token(16)}.css">' for _ in range(17))
        head += "".join(f'<script src="/cdn/{self.token(16)}.js"></script>' for _ in range(22))
        head += f"<style>{''.join(rules)}.was{{text-decoration:line-through}}</style>"
        # Most entries of a large menu are filtered views of a few categories.
        paths = list(self.categories)
        entries = [
            paths[n] if n < len(paths) else f"{paths[n % len(paths)]}?filter.type={self.words(1)}"
            for n in range(max(240, len(paths)))
        ]
        columns = (map(self._link, entries[at : at + 12]) for at in range(0, len(entries), 12))
        points = (
            " ".join(f"{self.random.uniform(0, 24):.2f}" for _ in range(150)) for _ in "x" * 8
        )
        icons = "".join(f'<svg viewBox="0 0 24 24"><path d="M{line}"/></svg>' for line in points)
        menu = "".join(self._tag("div", self._tag("ul", "".join(column))) for column in columns)
        top = (
            f'<header><a href="/">Shop</a><a href="/cart">Cart</a>{icons}<nav>{menu}</nav></header>'
        )
        about = {f"/pages/{self.words(2, '-')}": self._prose(10) for _ in range(10)}
        elsewhere = (f"https://{self.words(1)}.example/" for _ in range(20))
        foot = f"<footer><ul>{''.join(map(self._link, [*about, *elsewhere]))}</ul></footer>"
        foot += "".join(self._script(53) for _ in range(24))
        pages = {
            f"{path}.html": self._page("About", path, "", text) for path, text in about.items()
        }
        return {"/head.txt": head, "/top.txt": top, "/foot.txt": foot, **pages}

    def _page(self, title: str, path: str, head: str, main: str) -> str:
        return (
            f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title} | Shop'
            f'</title><link rel="canonical" href="{self.origin}{path}">{head}'
            '<!--# include file="/head.txt" --></head><body><!--# include file="/top.txt" -->'
            f'<main>{main}</main><!--# include file="/foot.txt" --></body></html>'
        )

    def _grid(self, products: list[Product]) -> str:
        cards = (
            f'<li class="product-card"><a href="{one.path}">{self._image()}{self._image()}</a>'
            f'<h3><a class="title" href="{one.path}">{one.name}</a></h3>'
            f'{self._tag("div", self._tag("i", "") * 5)}<span class="price">${one.price:.2f}</span>'
            "<button>Add to cart</button></li>"
            for one in products
        )
        return f"<ul>{''.join(cards)}</ul>"

    def _product_page(self, product: Product, category: str, others: list[Product]) -> str:
        """Seven in ten have JSON-LD, and half of the rest have microdata."""
        random, (path, name, sku, price) = self.random, product
        markup = random.choices(["json-ld", "microdata", None], [70, 15, 15])[0]
        tags = {"type": "product", "title": name, "url": self.origin + path, "site_name": "Shop"}
        head = "".join(f'<meta property="og:{key}" content="{tags[key]}">' for key in tags)
        offer = {"@type": "Offer", "price": f"{price:.2f}", "priceCurrency": "USD"}
        offer["availability"] = "https://schema.org/InStock"
        if markup == "json-ld":
            stated = {"@context": "https://schema.org", "@type": "Product", "name": name}
            stated |= {"sku": sku, "brand": name.split()[0], "description": self.words(60)}
            head += '<script type="application/ld+json">'
            head += f"{json.dumps(stated | {'offers': offer})}</script>"

        def marked(attributes: str) -> str:
            return attributes if markup == "microdata" else ""

        was = f'<span class="was">${price + 20:.2f}</span>' if random.random() < 0.3 else ""
        facts = "".join(
            self._tag("tr", self._tag("th", self.words(2)) + self._tag("td", self.words(1)))
            for _ in range(30)
        )
        reviews = "".join(
            self._tag(
                "div",
                self._tag("div", "".join(self._tag("i", "") for _ in range(5)))
                + self._tag("div", self._tag("b", self.words(1)) + self._tag("time", f"{n} May"))
                + self._tag("div", self._tag("div", self._prose(1))),
            )
            for n in range(1, 29)
        )
        media = [
            {"id": random.randrange(10**12), "src": f"/cdn/{self.token(32)}", "alt": self.words(6)}
            for _ in range(150)
        ]
        state = {"product": {"title": name, "sku": sku, "price": float(price), "media": media}}
        related = [one for one in random.sample(others, min(12, len(others))) if one != product]
        scope = ' itemscope itemtype="https://schema.org/{}"'
        main = f"""
            <ol class="breadcrumb"><li><a href="/">Home</a><li><a href="{category}">Range</a></ol>
            <div class="product"{marked(scope.format("Product"))}>
            {"".join(self._tag("div", self._tag("figure", self._image())) for _ in range(16))}
            <h1{marked(' itemprop="name"')}>{name}</h1>
            <p>SKU: <span{marked(' itemprop="sku"')}>{sku}</span></p>
            <div{marked(' itemprop="offers"' + scope.format("Offer"))}>{was}
            <span class="price"{marked(' itemprop="price"')}>${price:.2f}</span></div>
            <p>Free delivery on orders over $50</p><p class="stock">In stock</p>
            <form action="/cart/add"><select name="quantity">{"<option>1" * 10}</select>
            <button>Add to cart</button></form>{self._prose(12)}<table>{facts}</table></div>
            <section class="related"><h2>You may also like</h2>{self._grid(related)}</section>
            <section class="reviews">{reviews}</section>
            <script>window.__STATE__ = {json.dumps(state)};</script>"""
        return self._page(name, path, head, main)


@contextmanager
def serve(folder: Path, size: int) -> Iterator[Shop]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    shop = Shop(size, f"http://127.0.0.1:{port}")
    for path, text in shop.files():
        file = folder / f"www{path}"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    # Run by root, conda-forge's nginx looks for a group "nobody", which Debian lacks.
    user = "" if os.geteuid() else "user root;"
    (folder / "nginx.conf").write_text(user + _NGINX.format(port=port))
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            while nginx.poll() is None and not (folder / "nginx.pid").exists():
                time.sleep(0.05)
            yield shop
        finally:
            nginx.terminate()
