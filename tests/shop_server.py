"""A shop on loopback, for tests: `with ShopServer({"/": links("/p/1"), ...}) as shop:`."""

import html
import json
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pricelake.lake import catalogue, replies
from tests.batches import judge
from tests.serving import Serving


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Visit:
    path: str
    headers: dict
    at: float


def links(*hrefs):
    items = "".join(f'<li><a href="{html.escape(href)}">More</a></li>' for href in hrefs)
    return f'<html lang="en"><title>Corner Shop</title><body><ul>{items}</ul></body></html>'


def product(name, price="19.99", currency="EUR", lang="en"):
    offer = {"@type": "Offer", "price": price, "priceCurrency": currency}
    data = {"@context": "https://schema.org", "@type": "Product", "name": name, "sku": name}
    return (
        f'<html lang="{lang}"><title>{html.escape(name)}</title>'
        f'<script type="application/ld+json">{json.dumps(data | {"offers": offer})}</script>'
        f"<body><h1>{html.escape(name)}</h1></body></html>"
    )


def listing(*cards, next_url=None, also=()):
    """`cards` are (link, name, price). `also` are other links."""
    tiles = "".join(
        f'<li class="product"><a href="{html.escape(href)}"><img src="/{n}.jpg" alt=""></a>'
        f'<h3><a href="{html.escape(href)}">{html.escape(name)}</a></h3>'
        + (f'<span class="price">€{price}</span>' if price else "")
        + "<button>Add to cart</button></li>"
        for n, (href, name, price) in enumerate(cards)
    )
    menu = "".join(f'<a href="{html.escape(href)}">More</a>' for href in also)
    pager = f'<a rel="next" href="{html.escape(next_url)}">Next</a>' if next_url else ""
    return (
        f'<html lang="en"><title>Goods</title><body><nav>{menu}</nav>'
        f'<main><h1>Goods</h1><ul class="products">{tiles}</ul>{pager}</main></body></html>'
    )


def redirect(to):
    return Reply(status=302, headers={"Location": to})


def sitemap(*urls, index=False):
    root, entry = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{entry}><loc>{html.escape(url)}</loc></{entry}>" for url in urls)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def write_site(home, url, name="shop", **keys):
    """A site file with no delay, unless `keys` give a throttle."""
    content = {"start_urls": [url], "throttle": {"delay": 0}} | keys
    (home.sites / f"{name}.yaml").write_text(json.dumps(content))
    return name


def publish(home, batch_id):
    """Pass a batch, without the seconds that the gate takes."""
    judge(home, batch_id)


def rows(home, batch_id, table):
    """A batch's table, as a list of dicts."""
    return list(replies.rows(home.lake, catalogue.find(home.lake, batch_id).manifest, table))


class ShopServer(Serving, ThreadingHTTPServer):
    """`pages` maps a path, with its query, to a body, a Reply, or a list of them to serve in turn.

    `otherwise(path)` answers for the rest, and None is a 404. `tls` is a server's SSLContext.
    """

    def __init__(self, pages=None, otherwise=None, tls=None, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages = pages or {}
        self.otherwise = otherwise or (lambda path: None)
        self.visits = []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"

    @property
    def paths(self):
        return [visit.path for visit in self.visits]

    def handle_error(self, request, client_address):
        """A crawler may hang up."""

    def reply(self, path):
        found = self.pages[path] if path in self.pages else self.otherwise(path)
        if isinstance(found, list):
            found = found.pop(0) if len(found) > 1 else found[0]
        if found is None:
            return Reply(status=404)
        return found if isinstance(found, Reply) else Reply(found)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(Visit(self.path, dict(self.headers), time.monotonic()))
        reply = self.server.reply(self.path)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
        for name, value in (usual | reply.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
