"""Obey robots.txt as RFC 9309 has it, and its Crawl-delay."""

import asyncio
import re
import time
from functools import cached_property

from protego import Protego
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from pricelake.core import urls
from pricelake.spiders.exceptions import Disallowed, Unsent
from pricelake.spiders.middlewares.base import Middleware
from pricelake.spiders.policy import SitePolicy
from pricelake.spiders.responses import is_wall, logged_url, why_unanswered
from pricelake.spiders.settings import BOT_NAME
from pricelake.spiders.signals import send, sitemap_found

MAX_BYTES = 512 << 10
MAX_REDIRECTS = 5
MAX_AGE_SECONDS = 24 * 3600
_AGENT_LINE = re.compile(r"(?im)^[ \t]*user-agent[ \t]*:[ \t]*([a-z_-]+)[^\r\n]*")


class Unreadable(IgnoreRequest):
    """A host's robots.txt could not be read, which forbids all of that host."""


def parse(body: bytes) -> Protego:
    """Protego matches names by prefix, and the RFC as whole tokens, so they are settled first."""

    def settle(line: re.Match[str]) -> str:
        return f"User-agent: {BOT_NAME if line[1].lower() == BOT_NAME else 'another'}"

    text = body[:MAX_BYTES].decode("utf-8-sig", errors="replace")
    return Protego.parse(_AGENT_LINE.sub(settle, text))


class RobotsTxtMiddleware(Middleware):
    @cached_property
    def _files(self) -> dict[str, tuple[asyncio.Task[Protego], float]]:
        """Each host's rules, and when they were asked for."""
        return {}

    async def process_request(self, request: Request) -> None:
        is_exempt = request.meta.get("dont_obey_robotstxt") and not self.job
        if is_exempt or request.meta.get("is_robots_txt"):
            return
        url = urls.absolute("/robots.txt", request.url) or ""
        rules, asked_at = self._files.get(url, (None, 0))
        if not rules or (rules.done() and time.monotonic() - asked_at >= MAX_AGE_SECONDS):
            rules = asyncio.create_task(self._read(url, self.policy(request), rules))
            self._files[url] = rules, time.monotonic()
        if not (await rules).can_fetch(request.url, BOT_NAME):
            raise Disallowed("robots.txt forbids it")

    async def _read(
        self, url: str, policy: SitePolicy, earlier: asyncio.Task[Protego] | None
    ) -> Protego:
        try:
            response = await self._fetch(url, policy)
        except Unreadable:
            if earlier:  # The RFC lets old rules stand while the file is out of reach.
                return await earlier
            raise
        rules = parse(response.body if response.status < 300 else b"")
        delay, limit = rules.crawl_delay(BOT_NAME) or 0, policy.max_delay
        asks = f"asks for {delay:g} s between requests"
        if delay > limit:
            policy.status.block(f"{url} {asks}; the limit is {limit:g} s")
        elif delay > policy.pace.delay:
            policy.pace.delay = delay
            policy.status.log(f"robots.txt {asks}")
        for sitemap in rules.sitemaps:
            send(self.crawler.signals, sitemap_found, href=sitemap, referrer=url)
        return rules

    async def _fetch(self, url: str, policy: SitePolicy) -> Response:
        meta = {"is_robots_txt": True, "is_subrequest": True, "site_policy": policy}
        # It may lie on another host, though not on a private one.
        meta |= {"allow_offsite": True, "redirect_max_times": MAX_REDIRECTS}
        request, status = Request(url, meta=meta), policy.status
        try:
            response = await self.crawler.engine.download_async(request)
        except Unsent:
            raise
        except Exception as error:
            status.redirected(request, "other")
            status.fetched(request, None, *(unread := why_unanswered(error)))
            raise Unreadable(f"cannot read {url}: {unread.detail}") from error
        status.redirected(request, "redirect", logged_url(response.url))
        if unfollowed := response.meta.get("unfollowed"):
            why = f"cannot read {url}: {unfollowed.detail}"
        elif response.status == 429 or response.status >= 500:
            why = f"{url} answered HTTP {response.status}, and that forbids crawling"
            if is_wall(response):
                status.block(f"a bot wall: {why}")
        else:
            status.fetched(request, response, "other")
            return response
        status.fetched(request, response, "failed")
        raise Unreadable(why)
