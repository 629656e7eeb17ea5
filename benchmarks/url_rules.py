"""Learned URL rules beside w3lib and R-fanout-10: `python -m benchmarks.url_rules [HOME...]`.

Each HOME adds the first crawl in its lake. It then walks each made-up shop twice.
"""

import sys
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from w3lib.url import canonicalize_url

from benchmarks import Row, print_table, read_jsonl
from pricelake.core import urls
from pricelake.core.url_rules import page_key, split
from pricelake.lake import catalogue
from pricelake.lake.home import Home
from pricelake.spiders.crawl import crawl
from pricelake.spiders.urls.rules import clusters, learning, selection
from pricelake.spiders.urls.rules.selection import CrawledPage

FANOUT = 10
# The tests' shops and server have no annotations.
shops: Any = import_module("tests.duplicate_shops")
server: Any = import_module("tests.shop_server")

Labelled = dict[str, str]
"""Each URL, and the page that it truly shows."""
Method = tuple[Callable[[str], str], int]


def ours(training: Labelled) -> Method:
    pages = {urls.normalise(url) or url: page for url, page in training.items()}
    rules = [
        entry.rule for entry in selection.learn([CrawledPage(*each) for each in pages.items()])
    ]
    return lambda url: page_key(rules, urls.normalise(url) or url), len(rules)


def fanout(training: Labelled) -> Method:
    """A part of a URL is a wildcard if it takes over ten values among one page's URLs."""

    def parts(url: str) -> dict[tuple[str, str], str]:
        origin, path, pairs = split(canonicalize_url(url))
        named = [*enumerate(path.split("/")), *(pair.partition("=")[::2] for pair in pairs)]
        shape = f"{origin} {path.count('/')}"
        return {(shape, str(name)): value for name, value in named}

    values = defaultdict(set)
    for url, page in training.items():
        for part, value in parts(url).items():
            values[page, part].add(value)
    wild = {part for (_, part), seen in values.items() if len(seen) > FANOUT}
    return lambda url: repr([each for each in parts(url).items() if each[0] not in wild]), len(wild)


METHODS: dict[str, Callable[[Labelled], Method]] = {
    "w3lib": lambda _: (canonicalize_url, 0),
    "R-fanout-10": fanout,
    "Built-in": lambda _: (lambda url: urls.normalise(url) or url, 0),
    "With learned rules": ours,
}


def report(name: str, sites: list[Labelled]) -> Row:
    """Learn from half of each site's pages, and score on the URLs of the other half."""
    scores: dict[str, Counter[str]] = defaultdict(Counter)
    duplicates = 0
    for site in sites:
        held_out = {url: page for url, page in site.items() if zlib.crc32(page.encode()) % 2}
        training = {url: page for url, page in site.items() if url not in held_out}
        duplicates += len(held_out) - len(set(held_out.values()))
        for method, train in METHODS.items():
            key, rules = train(training)
            keyed = {(key(url), page) for url, page in held_out.items()}
            false = len(keyed) - len(dict(keyed))
            scores[method].update(removed=len(held_out) - len(keyed), false=false, rules=rules)
    cells = {m: f"{s['removed']:,} / {s['false']} / {s['rules']}" for m, s in scores.items()}
    return {"URLs": name, "Duplicates": duplicates} | cells


def made_up(kind: str) -> Labelled:
    shop = shops.DuplicateShop.of(kind, size=90)
    tokens = [f"visit={n:08x}" for n in range(12)] if kind == "session" else [""]
    return {
        f"http://shop.test{target}{token and '?&'['?' in target]}{token}": str(shop.page(target))
        for target in shop.targets()
        for token in tokens
    }


def real(name: str) -> list[dict[str, Any]]:
    return read_jsonl(f"crawl/{name}.jsonl.gz")


def by_host(labelled: Labelled) -> list[Labelled]:
    sites: dict[str | None, Labelled] = defaultdict(dict)
    for url, page in labelled.items():
        if host := urls.host(url):
            sites[host][url] = page
    return list(sites.values())


def walk_twice(kind: str) -> Row:
    shop, counts = shops.DuplicateShop.of(kind, size=40), []
    with tempfile.TemporaryDirectory() as folder, server.ShopServer(otherwise=shop) as running:
        home = Home(folder).make()
        server.write_site(home, running.url, max_pages=2000)
        for _ in range(2):
            shop.served.clear()
            server.publish(home, batch_id := crawl(home, "shop", full=True))
            learning.learn(home.lake, batch_id)
            counts.append(len(shop.served) - len(set(shop.served)))
    found = sum(page[0] == "product" for page in set(shop.served))
    return {
        "Made-up shop": kind,
        "Duplicate fetches, first walk": counts[0],
        "Second walk": counts[1],
        "Offers that it found": f"{found} of {shop.offers}",
    }


def scores() -> Iterator[Row]:
    yield report("Made-up shops", [made_up(kind) for kind in shops.FORMS])
    for lake in (Home(path).lake for path in sys.argv[1:]):
        walk = catalogue.read(lake)[0].manifest
        yield report(walk.site, [{p.url: p.cluster for p in clusters.pages(lake, walk)}])
    forum = {row["url"]: row["cluster"] for row in real("forum_crawl") if not row["login_wall"]}
    yield report("A public crawl of ubuntuforums.org", by_host(forum))
    links = {url: row["product_id"] for row in real("product_link_clusters") for url in row["urls"]}
    yield report("Product links on saved shop pages", by_host(links))
    pairs = real("canonical_pairs")
    linked = {row[end]: row["canonical"] for row in pairs for end in ("url", "canonical")}
    yield report("Saved pages and their canonical links", by_host(linked))


if __name__ == "__main__":
    print_table(scores())
    print()
    print_table(map(walk_twice, shops.FORMS))
