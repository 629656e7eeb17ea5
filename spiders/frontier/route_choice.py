"""Whether a crawl walks its site, refreshes it, keeps to a budget or keeps to a search."""

import numpy as np

from pricelake.spiders.frontier.budget import Budgeted
from pricelake.spiders.frontier.history.known_pages import History
from pricelake.spiders.frontier.listing_selection import select_listings
from pricelake.spiders.frontier.queue import Frontier
from pricelake.spiders.frontier.routes import Refresh, Search, Walk
from pricelake.spiders.job import Job
from pricelake.spiders.status import CrawlStatus
from pricelake.spiders.urls.links import Links

MIN_SHARE_ON_CARDS = 0.5


def choose_route(
    job: Job, links: Links, frontier: Frontier, history: History, status: CrawlStatus
) -> tuple[Walk, bool]:
    """The route, and whether it opens every page that it meets. A refresh's listings are queued."""
    site = job.site
    is_due = job.full or history.is_walk_due(site.refresh.walk_days)
    parts = site, links, frontier
    if job.confined:
        return Search(*parts, History() if is_due else history, status), is_due
    if not is_due and site.refresh.budget and not site.bulk_url:
        return Budgeted(*parts, history, status, budget=site.refresh.budget), False
    on_cards = np.unique(history.shown.targets)
    # With few cards a refresh saves little, and has no listings in which to find what is new.
    if is_due or len(on_cards) <= MIN_SHARE_ON_CARDS * np.count_nonzero(history.offers):
        return Walk(*parts, history, status), True
    known = (history.end(links.key(url)) for url in site.start_urls if url != site.bulk_url)
    starts = [start.row for start in known if start]
    for row in select_listings(history.shown, history.onward, starts):
        url = history.at(row).url
        if link := links.next_page(url, url):
            frontier.add(link, "listed")
    return Refresh(*parts, history, status), False
