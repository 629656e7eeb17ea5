"""How a crawl is going: what it has fetched and missed, and whether it must stop."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.signalmanager import SignalManager
from twisted.python.failure import Failure

from pricelake.core.errors import PricelakeError, StorageError
from pricelake.core.offer import Reading
from pricelake.lake.batches import GAP
from pricelake.lake.schema import Outcome
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.items import Fetch, OffersItem, StoredReply
from pricelake.spiders.job import Report
from pricelake.spiders.offer_count import OfferCount
from pricelake.spiders.responses import answered_at, cause, header, hops, last_request, logged_url
from pricelake.spiders.signals import fetch_logged, send

logger = logging.getLogger(__name__)

PROGRESS_SECONDS = 10
NAMED_GAPS = 5
MAX_NOTES = 20


class Coverage(NamedTuple):
    """How much of its site a crawl set out to see."""

    whole: bool = True
    """Every known offer."""
    exhaustive: bool = True
    """Every offer that there is."""
    walked: bool = False
    """It opened every page that it met."""


class CrawlStatus:
    def __init__(
        self, log: Callable[[str], object] = str, manager: SignalManager | None = None
    ) -> None:
        self.report = Report()
        self._offers = OfferCount()
        self.max_requests = math.inf
        self.gaps = 0
        self.unread: dict[str, str] = {}
        """By URL, what stood in place of offers that should have been there."""
        self.counts: Counter[str] = Counter()
        """Figures for the batch's manifest."""
        self.url_rules_version = 0
        self.coverage: Coverage | None = None
        """Set by a spider that has come to its end."""
        self.crash: Exception | None = None
        self.mask: Callable[[str], str] = str
        """Takes secrets out of all that is logged."""
        self.signals = manager or SignalManager(self)
        self.signals.connect(self._scraped, signals.item_scraped)
        self.signals.connect(self.raised, signals.spider_error)
        self.signals.connect(self.raised, signals.item_error)
        self._log = log
        self._notes: Counter[str] = Counter()
        self._logged_at = time.monotonic()

    @classmethod
    @cache
    def of(cls, crawler: Crawler) -> Self:
        """The one status that a crawler's spider, middlewares and pipeline share."""
        return cls(logger.info, crawler.signals)

    @property
    def stopped(self) -> bool:
        return bool(self.report.blocked or self.report.error)

    @property
    def spent(self) -> bool:
        return self.report.requests >= self.max_requests

    def log(self, what: str) -> None:
        self._log(self.mask(what))

    def block(self, why: str) -> None:
        """Stop the crawl, because the shop does not want it. The first cause stands."""
        if not self.stopped:
            self.report.blocked = self.mask(why)

    def fail(self, why: str) -> None:
        """Stop the crawl, because it went wrong. The first cause stands."""
        if not self.stopped:
            self.report.error = self.mask(why)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Make an exception end the crawl as a crash, where Scrapy would only log it."""
        try:
            yield
        except Exception as error:
            if not (self.crash or isinstance(error, PricelakeError | StorageError)):
                logger.exception("The crawler has a fault")
            self.crash = self.crash or error
            self.fail(str(error) or repr(error))

    def note(self, what: str) -> None:
        """Something that a person should hear: once, with how often it happened."""
        what = self.mask(what)
        known = what in self._notes or len(self._notes) < MAX_NOTES
        self._notes[what if known else "a note that there was no room for"] += 1

    def gap(self, why: str, *, always_named: bool = False) -> None:
        """Note that offers may have been missed, so that the crawl is not complete."""
        self.gaps += 1
        if always_named or self.gaps <= NAMED_GAPS:
            self.report.notes.append(GAP + self.mask(why))

    def tell_unread(self, *, but: Iterable[str]) -> None:
        """Make gaps of the unread pages, less those in which a second reading found an offer."""
        for url in but:
            self.unread.pop(url, None)
        examples = {what: url for url, what in reversed(self.unread.items())}
        for what, count in Counter(self.unread.values()).items():
            why = f"{what} stood in place of {count:,} of its pages, such as {examples[what]}"
            self.gap(why, always_named=True)

    def fetched(
        self,
        request: Request,
        response: Response | None,
        outcome: Outcome,
        detail: str | None = None,
        *,
        is_guess: bool = False,
    ) -> None:
        """Log the last request that `request` led to. `redirected` logs those before it.

        The summary does not call a guessed URL gone, as it was never there.
        """
        request = (response and response.request) or last_request(request)
        self.report.outcomes["other" if is_guess and outcome == "gone" else outcome] += 1
        if outcome == "redirect":
            self._offers.opened(request.url)
        validators = header(response, "ETag"), header(response, "Last-Modified")
        texts = (t and self.mask(t) for t in (detail, request.meta.get("referrer"), *validators))
        url, status = self.mask(logged_url(request.url)), response.status if response else None
        fetch = Fetch(url, answered_at(request), outcome, status, *texts)
        send(self.signals, fetch_logged, fetch=fetch)
        if time.monotonic() - self._logged_at >= PROGRESS_SECONDS:
            self._logged_at = time.monotonic()
            self.log(f"so far, {self.report}")

    def redirected(
        self, request: Request, outcome: Outcome, end: str | None = None, *, is_guess: bool = False
    ) -> None:
        for hop in hops(request):
            self.fetched(request, hop.response, outcome, end, is_guess=is_guess)

    def respelled(self, url: str, fetched_as: str) -> None:
        """Log as a redirect that a card's link is tidied, so that the card still finds its page."""
        self._offers.same_page(url, fetched_as)
        fetch = Fetch(url, datetime.now(UTC), "redirect", detail=fetched_as)
        send(self.signals, fetch_logged, fetch=fetch)

    def count(self, url: str, readings: Iterable[Reading]) -> None:
        self._offers.add(url, readings)
        self.report.offers = len(self._offers)

    def keep_page(self, url: str, reply: StoredReply, found: Extraction) -> None:
        if found.kind in ("product", "listing", "other") and (found.readings or found.document):
            self.report.pages.append((url, reply.content_type, reply.body))

    def conclude(self, coverage: Coverage) -> None:
        self.coverage = coverage
        self.report.notes += [f"{n} ({c} times)" if c > 1 else n for n, c in self._notes.items()]
        if self.gaps > NAMED_GAPS:
            self.report.notes.append(f"{GAP}{self.gaps} such gaps in all")

    def _scraped(self, item: object) -> None:
        if isinstance(item, OffersItem):
            self.count(item.url, item.readings)

    def raised(self, failure: Failure, response: Response | Failure | None) -> None:
        assert failure.value
        what = type(failure.value).__name__
        if isinstance(response, Response):
            what += f" while reading {logged_url(response.url)}"
        self.fail(f"{what}: {cause(failure.value)}")
