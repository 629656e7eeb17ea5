"""Relevant search forms found by discovery, and by breadth-first crawling with the same budget.

`python -m benchmarks.discovery [OPTIONS] [WEB]...`, where each number makes
another web. Webs under 100 are for trying changes on, and are not reported.
"""

import argparse
import sys
import tempfile
from collections import deque

from selectolax.lexbor import LexborHTMLParser

from benchmarks import Row, print_table
from benchmarks.discovery_web import SHOPS_A_TRADE, SITE_WIDE_FORMS, TRADES, Shop, local_web
from pricelake.core import urls
from pricelake.lake.home import Home
from pricelake.spiders import discovery
from pricelake.spiders.discovery.pages import PageText
from pricelake.spiders.forms import search_forms

SEEDS = 2


def breadth_first(shops: list[Shop], seeds: list[str], budget: int) -> set[str]:
    """The shops whose search form it meets. It too pays for each robots.txt."""
    pages = {shop.url + path[1:]: html for shop in shops for path, html in shop.pages.items()}
    queue, seen, met, found = deque(seeds), set(seeds), set(), set()
    while queue:
        site = urls.absolute("/", url := queue.popleft()) or ""
        if (budget := budget - 1 - (site not in met)) < 0:
            break
        met.add(site)
        if search_forms(pages[url], url):
            found.add(site)
        page = PageText.read(url, LexborHTMLParser(pages[url]))
        new = [link.url for link in page.own_links + page.links if link.url not in seen]
        seen.update(new)
        queue.extend(new)
    return found


def compare(web: int, budget: int, delay: float, site_wide: float) -> tuple[int, ...]:
    """The forms that each finds: in all, and on sites other than the seeds."""
    trade = list(TRADES)[web % len(TRADES)]
    with local_web(web, site_wide) as shops, tempfile.TemporaryDirectory() as folder:
        relevant = [shop.url for shop in shops if shop.trade == trade]
        seeds, home = relevant[:SEEDS], Home(folder)
        run_id = discovery.discover(home, seeds=seeds, topic=trade, budget=budget, delay=delay)
        ranked = discovery.candidates(home, run_id)
        ours = {site["url"] for site in ranked if site["search_forms"]} & {*relevant}
        theirs = breadth_first(shops, seeds, budget) & {*relevant}
        read = [site["url"] in relevant for site in ranked]
        print(
            f"web {web}, {trade}: {len(ours)} of {len(relevant)} forms in "
            f"{sum(shop.requests for shop in shops)} requests, breadth-first {len(theirs)}; "
            f"{sum(read[: sum(read)])} of the {sum(read)} relevant sites read rank above the rest",
            file=sys.stderr,
        )
    return len(ours), len(theirs), len(ours - {*seeds}), len(theirs - {*seeds})


def row(options: argparse.Namespace, budget: int, site_wide: float) -> Row:
    counts = [compare(web, budget, options.delay, site_wide) for web in options.webs]
    ours, theirs, ours_beyond, theirs_beyond = map(sum, zip(*counts, strict=True))
    return {
        "Requests a web": budget,
        "Shops with the form on every page": f"{site_wide:.0%}",
        "Discovery": ours,
        "Breadth-first": theirs,
        "Ratio": f"{ours / max(theirs, 1):.1f}",
        "Ceiling": f"{SHOPS_A_TRADE * len(counts) / max(theirs, 1):.1f}",
        "Ratio without the seeds' own forms": f"{ours_beyond / max(theirs_beyond, 1):.1f}",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", nargs="*", type=int, default=range(100, 110))
    parser.add_argument("--budget", nargs="+", type=int, default=[300, 150])
    parser.add_argument("--delay", type=float, default=0)
    options = parser.parse_args()
    shares = SITE_WIDE_FORMS, 0
    print_table(row(options, budget, share) for budget in options.budget for share in shares)
