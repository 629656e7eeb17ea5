"""Discovery's spider: it visits several sites at once, and one page at a time of each."""

import asyncio
import time
from collections.abc import AsyncIterator
from heapq import nlargest
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from pricelake.config import yaml_file
from pricelake.core import domains, urls
from pricelake.lake.home import Home
from pricelake.spiders.base import configure
from pricelake.spiders.discovery import searxng
from pricelake.spiders.discovery.candidate import Candidate
from pricelake.spiders.discovery.link_ranks import Step
from pricelake.spiders.discovery.options import DiscoveryOptions, looks_private
from pricelake.spiders.discovery.pages import PageText, is_shunned
from pricelake.spiders.discovery.run import Run
from pricelake.spiders.exceptions import Unsent
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.forms import search_forms
from pricelake.spiders.frontier.failures import MAX_WALLS, WALL_PAUSE_SECONDS
from pricelake.spiders.policy import Pace, SitePolicy
from pricelake.spiders.request_options import RequestOptions, default_proxy
from pricelake.spiders.responses import Unread, cause, header, is_wall, logged_url, why_unread
from pricelake.spiders.status import PROGRESS_SECONDS, CrawlStatus
from pricelake.spiders.urls.hosts import OwnHosts

AT_ONCE = 8
MAX_WAIT_SECONDS = 30
"""A site that asks for more between requests is left."""
SLOW_SECONDS = 3
_SUMMARY = (
    "{requests} requests, {relevant_pages} of {pages} pages on the topic, "
    "{relevant_forms} search forms on relevant sites"
)


class NoPage(Exception):
    """A request gave no page. The message says why."""


class DiscoverySpider(Spider):
    """By hand: scrapy crawl discovery -a topic=WORDS -a seeds=URL,URL [-a budget=N]."""

    name = "discovery"

    def __init__(self, home: Home, options: DiscoveryOptions, status: CrawlStatus) -> None:
        super().__init__()
        self._run = Run(home, options)
        self._frontier, self._options, self._status = self._run.frontier, options, status
        status.max_requests = options.budget
        self._policies: dict[Candidate | None, SitePolicy] = {}
        self._paces: dict[str | None, Pace] = {}

    @classmethod
    def from_crawler(
        cls,
        crawler: Crawler,
        home: Path | None = None,
        options: DiscoveryOptions | None = None,
        *args: Any,
        **asked: Any,
    ) -> Self:
        seeds = {"seeds": asked.get("seeds", "").replace(",", " ").split()}
        options = options or yaml_file.check("Cannot discover", DiscoveryOptions, asked | seeds)
        configure(crawler.settings, opened := Home(home).make(), AT_ONCE)
        crawler.settings.set(
            "REQUEST_OPTIONS", RequestOptions(default_proxy(opened.settings)), "spider"
        )
        # Or each of thousands of sites would leave a connection open.
        crawler.settings["DEFAULT_REQUEST_HEADERS"].set("Connection", "close", "spider")
        return super().from_crawler(crawler, opened, options, CrawlStatus.of(crawler))

    async def start(self) -> AsyncIterator[Request]:
        with self._status.catching():
            if server := self._run.home.settings.searxng_url:
                await self._search(server)
            await self._explore()
            self._record()
        return
        yield

    def _record(self) -> None:
        status, report = self._status, self._status.report
        if not self._run.timeline:
            status.fail(f"No page could be read. {'. '.join(report.notes)}.")
            return
        if report.error:
            report.notes.append(f"It ended early, at {report.error}")
        totals = self._run.record(report)["progress"][-1]
        for line in (*report.notes, _SUMMARY.format(**totals)):
            status.log(line)

    async def _explore(self) -> None:
        logged_at = time.monotonic()
        visits: dict[asyncio.Task[None], tuple[Candidate, float, float]] = {}
        while True:
            now = time.monotonic()
            busy = {site for site, _, _ in visits.values()}
            idle = (site for site in self._frontier.sites.values() if site not in busy)
            # While a good site's pace is waited for, poor ones must not use the budget up.
            bar = max((worth for _, worth, until in visits.values() if until > now), default=0)
            for site in nlargest(AT_ONCE - len(busy), idle, key=lambda site: site.worth):
                if (worth := site.worth) > bar / 2 and not (
                    self._status.spent or self._status.stopped
                ):
                    visit = asyncio.create_task(self._visit(site, self._frontier.next_step(site)))
                    visits[visit] = site, worth, now + self._options.delay + SLOW_SECONDS
                    bar = max(bar, worth)
            if not visits:
                return
            done, _ = await asyncio.wait(visits, timeout=1, return_when=asyncio.FIRST_COMPLETED)
            for visit in done:
                del visits[visit]
                visit.result()
            if now - logged_at >= PROGRESS_SECONDS:
                logged_at, requests = now, self._status.report.requests
                self._status.log(f"so far, {len(self._run.timeline)} pages in {requests} requests")

    async def _search(self, server: str) -> None:
        policy = self._policy(None, server)
        # The user's own server is an API to us: its robots.txt is for the public.
        as_api = {"dont_obey_robotstxt": True, "dont_redirect": True}
        as_api["dont_proxy"] = not domains.is_public(urlsplit(server).hostname or "")
        for url in searxng.searches(server, self._options):
            try:
                response = await self._send(url, policy, **as_api)
                if response.status != 200:
                    raise NoPage(f"HTTP {response.status}. Is json among its search.formats?")
                self._frontier.add_results(searxng.results(response.body))
            except (NoPage, ValueError) as error:
                why = error if isinstance(error, NoPage) else "its answer is not SearXNG's JSON"
                self._status.report.notes.append(f"The search server was not used: {why}")
                return

    async def _visit(self, site: Candidate, step: Step) -> None:
        policy, passed = self._policy(site, site.url), [step.link.url]

        def may_redirect(target: str) -> Unread | None:
            url = logged_url(target)
            if target not in policy.hosts:
                self._frontier.moved(site, passed[-1], url)
                return Unread("redirect", f"it redirects to {urls.site_of(target)}")
            # The same page under https or www is not one that was read before.
            is_new = site.tree.claim(url) or _path(target) == _path(passed[-1])
            if not is_new or target in passed or (site.pages and is_shunned(target)):
                return Unread("redirect", f"it redirects to {url}")
            passed.append(target)
            return None

        try:
            response = await self._send(step.link.url, policy, may_redirect=may_redirect)
            page, html = _read(response, site, policy)
        except NoPage as why:
            if site.is_seed and step.depth == 0:
                self._status.report.notes.append(f"{step.link.url} was not read: {why}")
            is_walled = bool(site.walls and not site.pages)
            site.closed = policy.status.stopped or self._status.spent or is_walled
        else:
            self._frontier.read(site, step, page, search_forms(html, page.url))
            self._run.timeline.append((self._status.report.requests, site, page))

    def _policy(self, site: Candidate | None, url: str) -> SitePolicy:
        if site not in self._policies:
            # The ports of a public host share its pace. Those of one's own machine do not.
            own = urls.site_of(url)
            host = own if looks_private(url) else urlsplit(f"//{own}").hostname
            self._policies[site] = SitePolicy(
                OwnHosts(urls.host(url) or ""),
                self._paces.setdefault(host, Pace(self._options.delay)),
                CrawlStatus(),
                may_be_private=site is None or self._options.names(url),
                max_delay=max(MAX_WAIT_SECONDS, self._options.delay),
            )
        return self._policies[site]

    async def _send(self, url: str, policy: SitePolicy, **meta: object) -> Response:
        request = Request(url, meta={"site_policy": policy, **meta})
        try:
            return await self.crawler.engine.download_async(request)
        except Unsent:
            raise NoPage(policy.status.report.blocked or "the budget is spent") from None
        except Exception as error:  # Whatever one site does, the others are still to be read.
            raise NoPage(cause(error)) from None


def _read(response: Response, site: Candidate, policy: SitePolicy) -> tuple[PageText, str]:
    url, content_type = logged_url(response.url), header(response, "Content-Type")
    found, unread = read_reply(response.body, url, content_type=content_type), why_unread(response)
    is_refused = found.kind == "blocked" or (unread and is_wall(response))
    if is_refused and "unfollowed" not in response.meta:
        site.walls += 1
        policy.pace.pause(WALL_PAUSE_SECONDS)
        if site.walls >= MAX_WALLS:
            policy.status.block("a bot wall")
        raise NoPage("a bot wall")
    if unread or not found.document or found.kind == "gone":
        raise NoPage(unread.detail if unread else "it is not a page")
    page = PageText.read(url, found.document, found.kind)
    return page, html_to_unicode(content_type, response.body)[1]


def _path(url: str) -> tuple[str, str]:
    return urlsplit(logged_url(url))[2:4]
