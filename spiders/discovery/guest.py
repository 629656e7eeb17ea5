"""The crawler's conduct, for many sites at once: each site has its own set of the same rules."""

import inspect
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response
from scrapy.utils.misc import load_object

from pricelake.config.sites import Site, Throttle
from pricelake.core import urls
from pricelake.spiders.discovery.quest import site_of
from pricelake.spiders.logbook import Logbook
from pricelake.spiders.middlewares.throttle import Pace
from pricelake.spiders.settings import scrapy_settings

AT_ONCE = 8


class Guest:
    """Our dealings with one site. To that site's rules, it is the spider and all of its parts."""

    def __init__(
        self,
        url: str,
        engine: ExecutionEngine,
        pace: Pace,
        is_spent: Callable[["Guest"], bool],
        *,
        named: bool,
    ) -> None:
        self.pace = pace
        self.logbook = Logbook(lambda _: None, None)
        self.named_hosts = {urls.host(url)} if named else set()
        self.links = self.itinerary = self
        self.crawler = SimpleNamespace(engine=self)
        self.rules: dict[type, Any] = {}
        self.walls = 0
        self._site, self._engine, self._is_spent = site_of(url), engine, is_spent

    @property
    def spent(self) -> bool:
        return self._is_spent(self)

    def on_site(self, url: str) -> bool:
        return site_of(url) == self._site

    def add_sitemap(self, url: str, source: str) -> None:
        """A sitemap tells nothing of forms or of other sites."""

    async def download_async(self, request: Request) -> Response:
        request.meta["guest"] = self
        return await self._engine.download_async(request)


def settings(contact: str | None) -> dict[str, Any]:
    """The crawler's own, with each of its rules applied site by site."""
    any_site = Site(name="any", start_urls=[], throttle=Throttle(concurrency=AT_ONCE))
    usual = scrapy_settings(any_site, contact)
    del usual["SCHEDULER"]
    # Or each of thousands of sites would leave a connection open.
    usual["DEFAULT_REQUEST_HEADERS"]["Connection"] = "close"
    usual["DOWNLOADER_MIDDLEWARES"] = {
        path if order is None else _site_by_site(load_object(path)): order
        for path, order in usual["DOWNLOADER_MIDDLEWARES"].items()
    }
    return usual


def _site_by_site(rule: type) -> type:
    async def apply(hook: str, request: Request, *rest: object) -> Any:
        guest = request.meta["guest"]
        if rule not in guest.rules:
            guest.rules[rule] = rule(guest)
        method = getattr(guest.rules[rule], hook, None)
        outcome = method(request, *rest) if method else None
        return await outcome if inspect.isawaitable(outcome) else outcome

    class SiteBySite:
        async def process_request(self, request: Request) -> Any:
            return await apply("process_request", request)

        async def process_response(self, request: Request, response: Response) -> Any:
            return await apply("process_response", request, response) or response

        async def process_exception(self, request: Request, exception: Exception) -> Any:
            return await apply("process_exception", request, exception)

    # Of middlewares with one name, Scrapy would keep only the last.
    SiteBySite.__qualname__ += rule.__name__
    return SiteBySite
