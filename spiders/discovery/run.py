"""What the subprocess does: recall what was crawled before, explore, rank and record."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from scrapy.crawler import AsyncCrawlerProcess

from pricelake.core.errors import PricelakeError
from pricelake.lake import batches, discoveries, replies, search_log
from pricelake.lake.discoveries import Row
from pricelake.lake.home import Home
from pricelake.lake.storage import Lake
from pricelake.lake.watchlist import watches
from pricelake.spiders.discovery import guest, ranking, tracked_sites
from pricelake.spiders.discovery.pages import Page
from pricelake.spiders.discovery.quest import Quest
from pricelake.spiders.discovery.spider import DiscoverySpider
from pricelake.spiders.discovery.survey import Survey
from pricelake.spiders.extraction import read_reply

RECALLED_PAGES = 3000
RECALLED_REPLIES = 20
"""Of each tracked site. Its links to other sites are mostly the same on every page."""
RECALLED_SEARCHES = 1000


def work(job: tuple[Path, Quest], tell: Callable[[str], None]) -> Row | PricelakeError:
    home, quest = Home(job[0]), job[1]
    run_id, lake = batches.timestamp(), home.lake
    corpus = [Page.from_row(row) for row in islice(discoveries.read(lake, "pages"), RECALLED_PAGES)]
    latest = {page.url: page for page in reversed(corpus)}
    survey = Survey(quest, [*latest.values(), *_shop_pages(lake)], set(tracked_sites(home)))
    spider = _explore(home, survey, tell)
    if not spider.timeline:
        return PricelakeError(f"No page could be read. {'. '.join(spider.notes)}.")

    survey.review()
    notes = spider.notes
    if unnamed := sorted(survey.out_of_bounds - survey.sites.keys()):
        notes.append(
            f"Links to {len(unnamed)} private hosts, such as {unnamed[0]}, were not followed. "
            "If they are yours, give them as seeds or name their network with --allow"
        )
    wishes = [watch.query for watch in watches(lake)] + search_log.latest(home, RECALLED_SEARCHES)
    run = quest.model_dump(include={"topic", "seeds", "budget"}) | {
        "run_id": run_id,
        "finished_at": datetime.now(UTC),
        "associated_words": list(survey.topic.associates),
        "notes": notes,
        "progress": ranking.progress(survey.topic, spider.timeline, spider.requests),
    }
    pages = [page.row() for _, _, page in spider.timeline]
    discoveries.record(lake, run, pages, ranking.candidates(survey, corpus, wishes))
    return run


def _explore(home: Home, survey: Survey, tell: Callable[[str], None]) -> DiscoverySpider:
    process = AsyncCrawlerProcess(guest.settings(home.settings.contact))
    crawler = process.create_crawler(DiscoverySpider)
    crawling = process.crawl(crawler, survey, home.settings.searxng_url, tell)
    process.start(install_signal_handlers=False)
    crawling.result()
    assert isinstance(crawler.spider, DiscoverySpider)
    crawler.spider.exploring.result()
    return crawler.spider


def _shop_pages(lake: Lake) -> Iterator[Page]:
    """Some stored replies of each site's last good crawl."""
    good = (batch.manifest for batch in batches.catalogue(lake) if batch.status == "published")
    for manifest in {m.site: m for m in good if m.files("replies")}.values():
        with suppress(FileNotFoundError):  # They have expired.
            for reply in islice(replies.rows(lake, manifest, "replies"), RECALLED_REPLIES):
                found = read_reply(reply["body"], reply["url"], content_type=reply["content_type"])
                if found.document:
                    yield Page.read(reply["url"], found.document)
