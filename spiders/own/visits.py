"""What each request of a user's spider came to: its offers, its row in the fetch log, any gap."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from twisted.python.failure import Failure

from pricelake.core import urls
from pricelake.core.offer import Reading
from pricelake.lake.home import Home
from pricelake.lake.schema import Outcome
from pricelake.spiders import responses
from pricelake.spiders.exceptions import Disallowed, Unsent
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.flows.session import MAX_SAMPLES
from pricelake.spiders.frontier.failures import Failures
from pricelake.spiders.items import OffersItem, StoredReply
from pricelake.spiders.job import Job
from pricelake.spiders.own.downloader import FOUND_ON
from pricelake.spiders.own.known_pages import KnownPages
from pricelake.spiders.own.loader import described
from pricelake.spiders.own.offers import ItemReader, is_offer, known_by_name
from pricelake.spiders.policy import SitePolicy
from pricelake.spiders.responses import Unread, header, hops, logged_url


@dataclass
class _Visit:
    request: Request
    """A copy, with what the middlewares wrote in its meta."""
    urls: list[str]
    """As they are logged, from the one that was asked for to the one that answered."""
    response: Response | None = None
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    readings: list[Reading] = field(default_factory=list)
    has_links: bool = False
    has_dropped_items: bool = False
    error: str | None = None
    """What the spider raised."""


class Visits:
    """A visit stays open until Scrapy has taken all that its callback yields."""

    def __init__(self, job: Job, policy: SitePolicy, store: Callable[[OffersItem], object]) -> None:
        self._site, self._home, self._status = job.site, Home(job.home), policy.status
        self._store = store
        self._failures = Failures(policy.status, policy.pace, starts=0)
        self._known = KnownPages(self._home.lake, job.site.name)
        self._open: dict[Request, tuple[_Visit, ItemReader]] = {}
        self._fruitful: set[str] = set()
        self._empty: dict[str, str] = {}
        """By URL, why a known page gave nothing. Another request to that URL may yet give some."""
        self._first_trouble: tuple[str, bool] | None = None
        """What it was, and whether the shop refused."""
        self._has_price = self.is_cut_short = False

    def ended(self, request: Request, logged: Request, ending: Response | BaseException) -> None:
        passed = [*(hop.response.url for hop in hops(logged)), logged.url]
        way = [self._status.mask(logged_url(url)) for url in passed]
        if isinstance(ending, Response):
            visit = _Visit(logged, way, ending.replace(request=logged))
            self._open[request] = visit, ItemReader(self._site, self._status, visit.response)
        elif isinstance(ending, Unsent):
            self.is_cut_short = True
        else:
            is_skipped = type(ending) is IgnoreRequest  # By a middleware of the user's.
            outcome, why = responses.why_unanswered(ending)
            unread = Unread("forbidden" if is_skipped else outcome, why)
            visit = _Visit(logged, way)
            self._weigh(visit, unread, is_refused=isinstance(ending, Disallowed))
            self._log(visit, *unread)

    def scraped(self, item: Any, response: object) -> None:
        if not ItemAdapter.is_item(item):
            self._status.gap(f"the spider yielded a {type(item).__name__}, not a dict or an item")
        elif not is_offer(fields := dict(ItemAdapter(item))):
            self._status.note("an item with no `name`, `price`, `url` or `sku` was left out")
        elif opened := self._opened(response):
            opened[0].readings.append(opened[1].read(fields))
        else:  # `start` or an errback yielded it, so no reply stands behind it.
            reading = ItemReader(self._site, self._status, None).read(fields)
            url = reading.offer.url or self._site.start_urls[0]
            self._keep(OffersItem(url, datetime.now(UTC), [reading], None))

    def dropped(self, response: object) -> None:
        if opened := self._opened(response):
            opened[0].has_dropped_items = True

    def followed(self, response: object) -> None:
        if opened := self._opened(response):
            opened[0].has_links = True

    def raised(self, failure: Failure, response: object) -> None:
        assert failure.value
        why = f"the spider raised {described(self._home, failure.value)}"
        if opened := self._opened(response):
            opened[0].error = opened[0].error or why
        else:
            self._first_trouble = self._first_trouble or (why, False)
            self._failures.failed(why)

    def close(self, *, but: Callable[[Request], bool] = lambda _: False) -> None:
        for request in [one for one in self._open if not but(one)]:
            self._close(self._open.pop(request)[0])

    def conclude(self) -> None:
        status = self._status
        self.close()
        for url, why in self._empty.items():
            if url not in self._fruitful:
                status.gap(f"{url} led to offers before, but {why}")
        self._failures.conclude()
        if not status.report.offers and self._first_trouble:
            why, is_refused = self._first_trouble
            (status.block if is_refused else status.fail)(why)
        elif status.report.offers and not self._has_price:
            status.fail("no item of the spider has a `price`. Check the field's name and selector")

    def _opened(self, response: object) -> tuple[_Visit, ItemReader] | None:
        request = response.request if isinstance(response, Response) else None
        return self._open.get(request) if request else None

    def _close(self, visit: _Visit) -> None:
        assert visit.response
        response, url, readings = visit.response, visit.urls[-1], visit.readings
        is_one_product = len({one.offer.name for one in readings}) == 1
        if not is_one_product:
            readings = [known_by_name(one) if _url_of(one) == url else one for one in readings]
        if readings:
            self._keep(OffersItem(url, visit.at, readings, self._stored(response)))
        if unread := self._why_unread(visit, response):
            self._weigh(visit, unread)
            self._log(visit, *unread)
            return
        self._failures.weigh_answer()
        if self._is_empty(visit):
            self._found_empty(visit, "the spider found none there now")
        else:
            self._fruitful.update(visit.urls)
        # A product's page that is read without an offer delists it, which a listing must not.
        paths = {_url_of(one).partition("?")[0] for one in readings}
        is_own_page = paths == {url.partition("?")[0]} and visit.request.method == "GET"
        kind: Outcome = "product" if is_one_product and is_own_page else "listing"
        self._log(visit, kind if readings else "other")

    def _is_empty(self, visit: _Visit) -> bool:
        had_offers = not self._known.with_offers.isdisjoint(visit.urls)
        is_product = not self._known.products.isdisjoint(visit.urls)
        links_count = visit.has_links and not (had_offers or is_product)
        return not (visit.readings or visit.has_dropped_items or links_count)

    def _why_unread(self, visit: _Visit, response: Response) -> Unread | None:
        is_own_redirect = 300 <= response.status < 400 and "unfollowed" not in response.meta
        unread = None if is_own_redirect else responses.why_unread(response)
        has_price = any(one.offer.price for one in visit.readings)
        if unread and not (unread.outcome == "gone" and has_price):
            return unread
        if not visit.readings and (visit.error or self._is_empty(visit)):
            content_type = header(response, "Content-Type")
            found = read_reply(response.body, response.url, content_type=content_type)
            if found.kind == "blocked":
                return Unread("blocked", "a challenge page")
            if found.kind == "gone" and not self._known.products.isdisjoint(visit.urls):
                return Unread("gone", "it says that nothing is there")
            if found.wall and not visit.error:
                return Unread("forbidden", f"{found.wall} stood in its place")
        return Unread("failed", visit.error) if visit.error else None

    def _weigh(self, visit: _Visit, unread: Unread, *, is_refused: bool = False) -> None:
        why, is_start = f"{visit.urls[0]}: {unread.detail}", FOUND_ON not in visit.request.meta
        if is_start or unread.outcome == "failed":
            is_refused |= unread.outcome == "blocked"
            self._first_trouble = self._first_trouble or (why, is_refused)
        if unread.outcome == "blocked":
            self._failures.hit_wall(why)
        elif unread.outcome == "failed":
            self._failures.failed(why)
        elif unread.outcome == "gone":
            if self._known.products.isdisjoint(visit.urls):
                self._found_empty(visit, f"answers {unread.detail} now")
            if is_start:
                self._status.note(f"a start URL answered {unread.detail}")
        elif self._known.leading.isdisjoint(visit.urls):
            self._status.note(f"a page was left out: {unread.detail}")
        else:
            self._status.gap(why)

    def _found_empty(self, visit: _Visit, why: str) -> None:
        """A shop's fault may be brief, so it is believed only when a second crawl agrees."""
        for url in self._known.leading.intersection(visit.urls[:1]) - self._known.already_empty:
            self._empty[url] = why

    def _log(self, visit: _Visit, outcome: Outcome, detail: str | None = None) -> None:
        if outcome == "gone" and visit.request.method != "GET":
            outcome = "other"  # What was posted is not found, which says nothing of the URL.
        # In the lake a redirect makes two URLs one, which a product and a login page are not.
        by_way: Outcome = "redirect" if outcome == "product" else "other"
        end = visit.urls[-1]
        self._status.redirected(visit.request, "gone" if outcome == "gone" else by_way, end)
        self._status.fetched(visit.request, visit.response, outcome, detail)

    def _keep(self, item: OffersItem) -> None:
        self._has_price |= any(
            one.offer.price or one.offer.conditional_price or one.fault for one in item.readings
        )
        samples = self._status.report.samples
        samples += [one.offer for one in item.readings[: MAX_SAMPLES - len(samples)]]
        for fault in filter(None, (one.fault for one in item.readings)):
            self._status.note(fault)
        self._status.count(item.url, item.readings)
        self._store(item)

    def _stored(self, response: Response) -> StoredReply:
        content_type = header(response, "Content-Type")
        is_text = isinstance(response, TextResponse)
        text = response.text if is_text else response.body.decode(errors="replace")
        if (masked := self._status.mask(text)) == text:
            return StoredReply(content_type, response.body)
        media_type = (content_type or "text/html").partition(";")[0]
        return StoredReply(f"{media_type}; charset=utf-8", masked.encode(errors="replace"))


def _url_of(reading: Reading) -> str:
    return urls.normalise(reading.offer.url or "") or ""
