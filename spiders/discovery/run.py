"""A run's two ends: what it starts from in the lake, and what it records there."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

from pricelake.lake import batches, catalogue, discoveries, replies, search_log
from pricelake.lake.discoveries import Row
from pricelake.lake.home import Home
from pricelake.lake.storage import Lake
from pricelake.lake.watchlist import watches
from pricelake.spiders.discovery import ranking, tracked_sites
from pricelake.spiders.discovery.candidate import Candidate
from pricelake.spiders.discovery.frontier import DiscoveryFrontier
from pricelake.spiders.discovery.options import DiscoveryOptions
from pricelake.spiders.discovery.pages import PageText
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.job import Report

RECALLED_PAGES = 3000
RECALLED_REPLIES = 20
"""Of each tracked site. Its links to other sites are mostly the same on every page."""
RECALLED_SEARCHES = 1000


class Run:
    def __init__(self, home: Home, options: DiscoveryOptions) -> None:
        """Its frontier knows what was crawled before."""
        self.id, self.home = batches.timestamp(), home
        rows = islice(discoveries.read(home.lake, "pages"), RECALLED_PAGES)
        self._corpus = [PageText.from_row(row) for row in rows]
        latest = {page.url: page for page in reversed(self._corpus)}
        known = [*latest.values(), *_shop_pages(home.lake)]
        self.frontier = DiscoveryFrontier(options, known, set(tracked_sites(home)))
        self.timeline: list[tuple[int, Candidate, PageText]] = []
        """Each page read, with the number of requests sent by then."""

    def record(self, report: Report) -> Row:
        lake, frontier = self.home.lake, self.frontier
        frontier.review()
        if unnamed := sorted(frontier.out_of_bounds - frontier.sites.keys()):
            report.notes.append(
                f"Links to {len(unnamed)} private hosts, such as {unnamed[0]}, were not followed. "
                "If they are yours, give them as seeds or name their network with --allow"
            )
        wishes = [watch.query for watch in watches(lake)]
        wishes += search_log.latest(self.home, RECALLED_SEARCHES)
        run = frontier.options.model_dump(include={"topic", "seeds", "budget"}) | {
            "run_id": self.id,
            "finished_at": datetime.now(UTC),
            "associated_words": frontier.associated_words(),
            "notes": report.notes,
            "progress": ranking.progress(frontier.topic, self.timeline, report.requests),
        }
        pages = [page.row() for _, _, page in self.timeline]
        discoveries.record(lake, run, pages, ranking.candidates(frontier, self._corpus, wishes))
        report.run_id = self.id
        return run


def _shop_pages(lake: Lake) -> Iterator[PageText]:
    """Some stored replies of each site's last good crawl."""
    good = (batch.manifest for batch in catalogue.read(lake) if batch.status == "published")
    for manifest in {m.site: m for m in good if m.files("replies")}.values():
        with suppress(FileNotFoundError):  # They have expired.
            for reply in islice(replies.rows(lake, manifest, "replies"), RECALLED_REPLIES):
                found = read_reply(reply["body"], reply["url"], content_type=reply["content_type"])
                if found.document:
                    yield PageText.read(reply["url"], found.document)
