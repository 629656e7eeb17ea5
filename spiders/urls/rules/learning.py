"""After a crawl: judge the site's rules by what it fetched, and learn new ones."""

import logging
from dataclasses import replace

from pricelake.lake import catalogue, replies, url_rules
from pricelake.lake.storage import Lake
from pricelake.lake.url_rules import Rulebook
from pricelake.spiders.urls.rules import clusters, selection

logger = logging.getLogger(__name__)


def learn(lake: Lake, batch_id: str) -> None:
    """Only a site's latest published crawl has a say, and only once."""
    crawl = catalogue.find(lake, batch_id).manifest
    published = [b.manifest for b in catalogue.read(lake, crawl.site) if b.status == "published"]
    crawls = [one for one in published if one.kind == "crawl" and not one.is_by_spider]
    book = url_rules.read(lake, crawl.site)
    if crawls[-1:] != [crawl] or crawl.supersedes or batch_id in (e.batch_id for e in book.entries):
        return
    # A refresh fetches too little to show what a new rule would wrongly join.
    is_walk = bool(crawl.counts.get("walks"))
    if not (is_walk or book.in_force) or not replies.are_kept(lake, crawl):
        return

    pages = clusters.pages(lake, crawl)
    entries = selection.review(pages, book.in_force, book.that_are("pinned"))
    if is_walk:
        in_force = Rulebook([*book.entries, *entries]).in_force
        walks = [each for each in crawls[:-1] if each.counts.get("walks")]
        if walks and replies.are_kept(lake, walks[-1]):
            pages += clusters.forerunners(lake, walks[-1], crawl, pages, in_force)
        entries += selection.learn(pages, in_force, book.that_are("banned"))
    url_rules.record(lake, crawl.site, [replace(entry, batch_id=batch_id) for entry in entries])
    for entry in entries:
        if entry.event != "checked":
            logger.info("%s: %s the URL rule %s", crawl.site, entry.event, entry.rule)
