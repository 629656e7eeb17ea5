"""What a page that was not read means for the crawl: nothing, a gap, or the end."""

from pricelake.core.page_numbers import page_number
from pricelake.lake.schema import Outcome
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.policy import Pace
from pricelake.spiders.responses import logged_url
from pricelake.spiders.status import CrawlStatus

MAX_WALLS = 5
MAX_FAILURES = 25
WALL_PAUSE_SECONDS = 1
NO_OFFER = "a page with no offer"


class Failures:
    def __init__(self, status: CrawlStatus, pace: Pace, starts: int) -> None:
        self.doubtful = False
        """A way to offers has gone, so those seen before must be asked for by URL."""
        self._status, self._pace = status, pace
        self._starts_open = starts
        self._started = False
        self._walls = self._failures = 0
        self._last_wall: str | None = None

    def weigh(self, visit: Visit, *, known: bool) -> None:
        """`known`: an earlier crawl read an offer on that page."""
        page, outcome = visit.page, visit.outcome
        why = f"{logged_url(page.url)}: {visit.detail}"
        if page.role == "start":
            self._weigh_start(outcome, why, visit.disallowed)
        elif page.role == "counted":
            return  # It was a guess.
        elif page.role == "named" and not known and outcome != "blocked":
            return  # It may be no page of the shop's at all.
        elif page.role == "sitemap" and outcome in ("gone", "forbidden", "blocked", "other"):
            # /sitemap.xml is only a guess. Any other was named by robots.txt or an index.
            if page.referrer:
                self.doubtful = True
                if outcome == "blocked":
                    self._status.gap(why)
        elif outcome == "blocked":
            self.hit_wall(why)
        elif outcome == "failed":
            self.failed(why)
        elif outcome == "forbidden" and known:
            self._status.gap(why)
        elif outcome in ("forbidden", "gone"):
            self.doubtful |= page_number(page.url) is not None
        else:
            self.weigh_answer()
            # It may have been a listing.
            self.doubtful |= visit.is_unreadable

    def failed(self, why: str) -> None:
        self._status.gap(why)
        self._failures += 1
        if self._failures >= MAX_FAILURES:
            self._status.fail(f"{MAX_FAILURES} pages in a row failed; the last was {why}")

    def weigh_answer(self) -> None:
        self._walls = self._failures = 0

    def conclude(self) -> None:
        if self._last_wall and not self._status.report.offers:
            self._status.block(f"a bot wall, and no offer read, at {self._last_wall}")

    def _weigh_start(self, outcome: Outcome, why: str, disallowed: bool) -> None:
        self._starts_open -= 1
        if outcome == "blocked":
            self._status.block(f"a bot wall at {why}")
        elif outcome not in ("failed", "forbidden", "gone"):
            self._started = True
        elif self._started or self._starts_open:
            self._status.gap(why)
        elif disallowed:
            self._status.block(why)
        else:
            self._status.fail(why)

    def hit_wall(self, why: str) -> None:
        """One refusal may be a members' page. Several in a row are a wall."""
        self._status.gap(f"blocked at {why}")
        self._last_wall = why
        self._walls += 1
        self._pace.pause(WALL_PAUSE_SECONDS)
        if self._walls >= MAX_WALLS:
            self._status.block(f"a bot wall, {MAX_WALLS} pages in a row, the last at {why}")
