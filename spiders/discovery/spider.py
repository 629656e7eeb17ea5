"""Sends the requests that the survey wants: to several sites at once, and one at a time to each."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from heapq import nlargest
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from pricelake.spiders import responses
from pricelake.spiders.discovery import searxng
from pricelake.spiders.discovery.guest import AT_ONCE, Guest
from pricelake.spiders.discovery.link_ranks import Step
from pricelake.spiders.discovery.pages import Page, is_shunned
from pricelake.spiders.discovery.prospect import Prospect
from pricelake.spiders.discovery.quest import looks_private, site_of
from pricelake.spiders.discovery.survey import Survey
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.forms import search_forms
from pricelake.spiders.frontier.failures import MAX_WALLS, WALL_PAUSE_SECONDS
from pricelake.spiders.logbook import PROGRESS_SECONDS, header, shown
from pricelake.spiders.middlewares.rule import Unsent
from pricelake.spiders.middlewares.throttle import Pace
from pricelake.spiders.settings import MAX_REDIRECTS

MAX_WAIT_SECONDS = 30
"""A site that asks for more between requests is left."""
SLOW_SECONDS = 3


class Unread(Exception):
    """A request gave no page. The message says why."""


class DiscoverySpider(Spider):
    name = "discovery"

    def __init__(self, survey: Survey, search_server: str | None, tell: Callable[[str], None]):
        super().__init__()
        self.notes: list[str] = []
        self.timeline: list[tuple[int, Prospect, Page]] = []
        """Each page read, with the number of requests sent by then."""
        self._survey, self._quest = survey, survey.quest
        self._search_server, self._tell = search_server, tell
        self._guests: dict[Prospect | None, Guest] = {}
        self._paces: dict[str | None, Pace] = {}
        self._told_at = time.monotonic()

    @property
    def requests(self) -> int:
        return sum(guest.logbook.report.requests for guest in self._guests.values())

    async def start(self) -> AsyncIterator[Request]:
        # Scrapy would only log an exception. The task keeps it for the caller.
        self.exploring = asyncio.create_task(self._explore())
        await asyncio.wait([self.exploring])
        return
        yield

    async def _explore(self) -> None:
        if self._search_server:
            await self._search(self._search_server)
        visits: dict[asyncio.Task[None], tuple[Prospect, float, float]] = {}
        while True:
            now = time.monotonic()
            busy = {site for site, _, _ in visits.values()}
            idle = (site for site in self._survey.sites.values() if site not in busy)
            # While a good site's pace is waited for, poor ones must not use the budget up.
            bar = max((worth for _, worth, until in visits.values() if until > now), default=0)
            for site in nlargest(AT_ONCE - len(busy), idle, key=lambda site: site.worth):
                if (worth := site.worth) > bar / 2 and self.requests < self._quest.budget:
                    visit = asyncio.create_task(self._visit(site, self._survey.next_step(site)))
                    visits[visit] = site, worth, now + self._quest.delay + SLOW_SECONDS
                    bar = max(bar, worth)
            if not visits:
                return
            done, _ = await asyncio.wait(visits, timeout=1, return_when=asyncio.FIRST_COMPLETED)
            for visit in done:
                del visits[visit]
                visit.result()
            if now - self._told_at >= PROGRESS_SECONDS:
                self._told_at = now
                self._tell(f"so far, {len(self.timeline)} pages in {self.requests} requests")

    async def _search(self, server: str) -> None:
        guest = self._guest(None, server)
        for url in searxng.searches(server, self._quest):
            try:
                # The user's own server is an API to us: its robots.txt is for the public.
                response = await _send(guest, Request(url, meta={"is_robots": True}))
                if response.status != 200:
                    raise Unread(f"HTTP {response.status}. Is json among its search.formats?")
                self._survey.add_results(searxng.results(response.body))
            except (Unread, ValueError) as error:
                why = error if isinstance(error, Unread) else "its answer is not SearXNG's JSON"
                self.notes.append(f"The search server was not used: {why}")
                return

    async def _visit(self, site: Prospect, step: Step) -> None:
        guest = self._guest(site, site.url)
        try:
            page, html = _read(guest, await self._fetch(site, guest, step.link.url))
        except Unread as why:
            if site.is_seed and step.depth == 0:
                self.notes.append(f"{step.link.url} was not read: {why}")
            site.closed = (
                guest.logbook.stopped or guest.spent or bool(guest.walls and not site.pages)
            )
        else:
            self._survey.read(site, step, page, search_forms(html, page.url))
            self.timeline.append((self.requests, site, page))

    async def _fetch(self, site: Prospect, guest: Guest, url: str) -> Response:
        passed = [url]
        for _ in range(MAX_REDIRECTS + 1):
            response = await _send(guest, Request(url))
            if not (target := responses.redirect_target(response)):
                return response
            if not guest.on_site(target):
                self._survey.moved(site, url, shown(target))
                raise Unread(f"it redirects to {site_of(target)}")
            # The same page under https or www is not one that was read before.
            is_new = site.tree.claim(shown(target)) or _path(target) == _path(url)
            if not is_new or target in passed or (site.pages and is_shunned(target)):
                raise Unread(f"it redirects to {shown(target)}")
            passed.append(url := target)
        raise Unread(f"more than {MAX_REDIRECTS} redirects")

    def _guest(self, site: Prospect | None, url: str) -> Guest:
        if site not in self._guests:
            # The ports of a public host share its pace. Those of one's own machine do not.
            host = site_of(url) if looks_private(url) else urlsplit(f"//{site_of(url)}").hostname
            pace = self._paces.setdefault(host, Pace(self._quest.delay))
            named = site is None or self._quest.names(url)
            self._guests[site] = Guest(url, self.crawler.engine, pace, self._is_spent, named=named)
        return self._guests[site]

    def _is_spent(self, guest: Guest) -> bool:
        is_too_slow = guest.pace.delay > max(MAX_WAIT_SECONDS, self._quest.delay)
        return is_too_slow or self.requests >= self._quest.budget


async def _send(guest: Guest, request: Request) -> Response:
    try:
        return await guest.download_async(request)
    except Unsent:
        spent = f"the budget is spent, or it asks for over {MAX_WAIT_SECONDS} s between requests"
        raise Unread(guest.logbook.report.blocked or spent) from None
    except Exception as error:  # Whatever one site does, the others are still to be read.
        raise Unread(responses.cause(error)) from None


def _read(guest: Guest, response: Response) -> tuple[Page, str]:
    url, content_type = shown(response.url), header(response, "Content-Type")
    found = read_reply(response.body, url, content_type=content_type)
    if found.kind == "blocked" or (response.status >= 300 and responses.is_wall(response)):
        guest.walls += 1
        guest.pace.pause(WALL_PAUSE_SECONDS)
        if guest.walls >= MAX_WALLS:
            guest.logbook.block("a bot wall")
        raise Unread("a bot wall")
    if response.status >= 300:
        raise Unread(f"HTTP {response.status}")
    if not found.document or found.kind == "gone":
        raise Unread("it is not a page")
    page = Page.read(url, found.document, found.kind)
    return page, html_to_unicode(content_type, response.body)[1]


def _path(url: str) -> tuple[str, str]:
    return urlsplit(shown(url))[2:4]
