"""The demo's shops, as web servers on loopback."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from pricelake.demo.catalogue import Shop

_CARDS_A_PAGE = 8
TEMPLATES = Environment(
    loader=PackageLoader("pricelake.demo"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
)


def page(shop: Shop, target: str, day: date) -> str | None:
    """The HTML at a path and query, if there is any."""
    offers = shop.offers(day)
    categories = sorted({str(offer.category) for offer in offers})

    def render(template: str, **values: object) -> str:
        values |= {"shop": shop, "categories": categories}
        return TEMPLATES.get_template(f"{template}.html").render(values)

    for offer in offers:
        if offer.url == target:
            in_stock = offer.availability == "in_stock"
            return render(shop.markup, heading=offer.name, offer=offer, in_stock=in_stock)

    listings = {"/": ("All products", offers)} | {
        f"/category/{name.lower()}": (name, [o for o in offers if o.category == name])
        for name in categories
    }
    for path, (heading, listed) in listings.items():
        for number, first in enumerate(range(0, len(listed), _CARDS_A_PAGE), start=1):
            if target == f"{path}?page={number}" or (target == path and number == 1):
                cards = listed[first : first + _CARDS_A_PAGE]
                following = number + 1 if first + _CARDS_A_PAGE < len(listed) else None
                return render("listing", heading=heading, offers=cards, next_page=following)
    return None


@contextmanager
def serve(shop: Shop, port: int = 0) -> Iterator[str]:
    """Open a shop, on the given port if it is free, and yield its origin."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            html = page(shop, self.path, datetime.now(UTC).date())
            if html is None:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            body = html.encode()
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Requests would drown the demo's own progress."""

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError:
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    with server:
        Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
