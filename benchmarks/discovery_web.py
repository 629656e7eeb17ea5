"""A made-up web of 120 shops in ten trades, each on a loopback port of its own.

All trades are made alike, and no URL tells a shop's trade. Some shops have their search form on
every page; the rest have it on one page, up to three links deep, under a label that may not say so.
"""

import random
import selectors
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer

TRADES = {
    "coffee": "espresso grinder roast beans barista arabica kettle dripper tamper crema",
    "bicycles": "saddle pedal derailleur helmet spokes gravel handlebar chain tyre pannier",
    "cameras": "lens tripod shutter mirrorless aperture flash sensor zoom strap filter",
    "guitars": "strings amplifier fretboard pickup acoustic capo pedal plectrum tuner strap",
    "gardening": "seeds trowel compost bulbs pruner hose greenhouse mulch spade trellis",
    "aquariums": "tank filter coral guppy heater gravel pump shrimp algae driftwood",
    "knitting": "yarn needles merino skein crochet stitch alpaca hook pattern mohair",
    "camping": "tent stove lantern hammock backpack tarp compass kettle flask groundsheet",
    "perfume": "cologne musk fragrance amber vanilla atomiser scent citrus oud bergamot",
    "watches": "chronograph bezel quartz dial strap sapphire automatic diver winder chain",
}
SHOPS_A_TRADE = 12
OWN_TRADE_LINKS = 0.4
SITE_WIDE_FORMS = 0.3
_FILLER = (  # noqa: SIM905
    "delivery returns quality family order price service new classic range popular small large "
    "gift sale week customer choice value local premium everyday season warranty stock favourite"
).split()
_FORM_LABELS = ("Search", "Advanced search", "Product finder", "Look up", "Stock list", None, None)
_LINKS_LABELS = ("Links", "Partners", "Elsewhere", "Community", None)
_SEARCH = '<form action="/results"><input name="q"><button>Search</button></form>'
_OTHER_FORMS = (
    '<form method="post" action="/in"><input name="user"><input type="password" name="pw"></form>',
    '<form method="post" action="/news"><input name="email"><button>Subscribe</button></form>',
    '<form method="post" action="/buy"><input name="qty"><button>Add to cart</button></form>',
)


@dataclass
class Draft:
    path: str
    depth: int
    label: str
    body: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Shop:
    trade: str
    url: str = ""
    pages: dict[str, str] = field(default_factory=dict)
    requests: int = 0


@contextmanager
def local_web(seed: int, site_wide: float = SITE_WIDE_FORMS) -> Iterator[list[Shop]]:
    chance = random.Random(seed)
    shops = [Shop(trade) for trade in TRADES for _ in range(SHOPS_A_TRADE)]
    chance.shuffle(shops)
    with ExitStack() as stack:
        ready = stack.enter_context(selectors.DefaultSelector())
        for shop in shops:
            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), _handler(shop)))
            ready.register(server, selectors.EVENT_READ, server)
            shop.url = f"http://127.0.0.1:{server.server_port}/"
        for shop in shops:
            shop.pages = _write(shop, shops, chance, site_wide)
        stop = threading.Event()

        def serve() -> None:
            while not stop.is_set():
                for key, _ in ready.select(0.2):
                    key.data.handle_request()

        thread = threading.Thread(target=serve)
        thread.start()
        stack.callback(thread.join)
        stack.callback(stop.set)
        yield shops


def _write(
    shop: Shop, shops: list[Shop], chance: random.Random, site_wide: float
) -> dict[str, str]:
    def words(trade: str, count: int) -> str:
        """A fifth are of the trade, and a few of any other."""
        other = chance.choice(list(TRADES))
        pools = [_FILLER, *([name, *TRADES[name].split()] for name in (trade, other))]
        return " ".join(map(chance.choice, chance.choices(pools, (78, 20, 2), k=count)))

    pages = [Draft("/", 0, "Home")]
    for _ in range(chance.randint(20, 80)):
        sections = [page for page in pages if page.depth < 3]
        parent = chance.choices(sections, [(4, 2, 0.5)[page.depth] for page in sections])[0]
        path = f"{parent.path}{chance.getrandbits(24):x}/"
        pages.append(Draft(path, parent.depth + 1, words(shop.trade, 2)))
        parent.body.append(path)
    links_page, form_page = chance.sample(pages[1:], 2)
    is_site_wide = chance.random() < site_wide
    links_page.label = chance.choice(_LINKS_LABELS) or links_page.label
    if not is_site_wide:
        form_page.label = chance.choice(_FORM_LABELS) or form_page.label
    labels = {page.path: page.label for page in pages}
    for page in pages:
        page.body = [f'<li><a href="{path}">{labels[path]}</a></li>' for path in page.body]
        page.body += [chance.choice(_OTHER_FORMS), _SEARCH * (is_site_wide or page is form_page)]

    same_trade = [other for other in shops if other.trade == shop.trade and other is not shop]
    other_trades = [other for other in shops if other.trade != shop.trade]
    for _ in range(chance.randint(5, 12)):
        other = chance.choice(same_trade if chance.random() < OWN_TRADE_LINKS else other_trades)
        about = chance.choice(["", words(other.trade, 6)])
        page = chance.choices([links_page, pages[0], chance.choice(pages)], (5, 3, 2))[0]
        page.body.append(f'<li><a href="{other.url}">Visit</a> {about}</li>')
    return {
        page.path: f"<html><title>{page.label}</title><body><a href='/'>Home</a>"
        f"<p>{words(shop.trade, 80)}</p><ul>{''.join(page.body)}</ul></body></html>"
        for page in pages
    }


def _handler(shop: Shop) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            shop.requests += 1
            body = shop.pages.get(self.path, "").encode()
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    return Handler
