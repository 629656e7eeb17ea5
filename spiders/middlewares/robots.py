"""Obey robots.txt as RFC 9309 has it, and its Crawl-delay."""

import asyncio
import re
from functools import cached_property

from protego import Protego
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from pricelake.core import urls
from pricelake.lake.schema import Outcome
from pricelake.spiders.logbook import shown
from pricelake.spiders.middlewares.rule import Disallowed, Forbidden, Rule, Unsent
from pricelake.spiders.responses import cause, is_wall, redirect_target
from pricelake.spiders.settings import AGENT, MAX_REDIRECTS

MAX_BYTES = 512 << 10
MAX_CRAWL_DELAY = 600
_AGENT_LINE = re.compile(r"(?im)^[ \t]*user-agent[ \t]*:[ \t]*([a-z_-]+)[^\r\n]*")


class Unreadable(IgnoreRequest):
    """A host's robots.txt could not be read, which forbids all of that host."""


def parse(body: bytes) -> Protego:
    """Protego matches names by prefix, and the RFC as whole tokens, so they are settled first."""

    def settle(line: re.Match[str]) -> str:
        return f"User-agent: {AGENT if line[1].lower() == AGENT else 'another'}"

    text = body[:MAX_BYTES].decode("utf-8-sig", errors="replace")
    return Protego.parse(_AGENT_LINE.sub(settle, text))


class Robots(Rule):
    @cached_property
    def _files(self) -> dict[str, asyncio.Task[Protego]]:
        return {}

    async def process_request(self, request: Request) -> None:
        if request.meta.get("is_robots"):
            return
        url = urls.absolute("/robots.txt", request.url) or ""
        if url not in self._files:
            self._files[url] = asyncio.create_task(self._read(url))
        if not (await self._files[url]).can_fetch(request.url, AGENT):
            raise Disallowed("robots.txt forbids it")

    async def _read(self, url: str) -> Protego:
        response = await self._fetch(url)
        if response.status == 429 or response.status >= 500:
            why = f"{url} answered HTTP {response.status}, and that forbids crawling"
            if is_wall(response):
                self.logbook.block(f"a bot wall: {why}")
            raise Unreadable(why)
        rules = parse(response.body if response.status < 300 else b"")
        delay = rules.crawl_delay(AGENT) or 0
        if delay > MAX_CRAWL_DELAY:
            self.logbook.block(
                f"{url} asks for {delay:g} s between requests; the limit is {MAX_CRAWL_DELAY} s"
            )
        elif delay > self.spider.pace.delay:
            self.spider.pace.delay = delay
            self.logbook.tell(f"robots.txt asks for {delay:g} s between requests")
        for sitemap in rules.sitemaps:
            self.spider.itinerary.add_sitemap(sitemap, url)
        return rules

    async def _fetch(self, first: str) -> Response:
        url = first
        for _ in range(MAX_REDIRECTS + 1):
            request = Request(url, meta={"is_robots": True})
            try:
                response = await self.spider.crawler.engine.download_async(request)
            except Unsent:
                raise
            except Exception as error:
                outcome: Outcome = "forbidden" if isinstance(error, Forbidden) else "failed"
                self.logbook.fetched(request, None, outcome, cause(error))
                raise Unreadable(f"cannot read {first}: {cause(error)}") from error
            if not (target := redirect_target(response)):
                answered = response.status < 500 and response.status != 429
                self.logbook.fetched(request, response, "other" if answered else "failed")
                return response
            self.logbook.fetched(request, response, "redirect", shown(target))
            url = target
        raise Unreadable(f"cannot read {first}: more than {MAX_REDIRECTS} redirects")
