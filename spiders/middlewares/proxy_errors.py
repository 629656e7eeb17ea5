"""Without a tunnel, a proxy's own 404 looks like the shop's, and would delist its offers."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from pricelake.core import urls
from pricelake.spiders.exceptions import ProxyRefused
from pricelake.spiders.middlewares.base import Middleware
from pricelake.spiders.responses import header, logged_url

_GONE = (404, 410)


class ProxyErrorsMiddleware(Middleware):
    """A page is gone only if the proxy then still serves one that is known to be there."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (self.job and (proxy := self.job.request_options.proxy)):
            raise NotConfigured
        self._proxy = proxy
        self._served: dict[str | None, str] = {}
        """By host, the first URL that was answered."""
        self._shops_own: set[int] = set()
        """Of the replies that were checked. A shop mostly has one such page."""

    async def process_response(self, request: Request, response: Response) -> Response:
        url, host = request.url, urls.host(request.url)
        if url.startswith("https:") or url in self.job.request_options.tls_hosts:
            return response
        if response.status == 200 and request.method == "GET":
            self._served.setdefault(host, url)
        if response.status not in _GONE or request.meta.get("is_subrequest"):
            return response
        reply = hash((host, response.status, header(response, "Server"), response.body))
        if reply not in self._shops_own:
            await self._check(request, self._served.get(host) or urls.absolute("/", url) or url)
            self._shops_own.add(reply)
        return response

    async def _check(self, request: Request, url: str) -> None:
        meta = {"is_subrequest": True, "dont_redirect": True, "site_policy": self.policy(request)}
        response = await self.crawler.engine.download_async(Request(url, meta=meta))
        # As "gone" or "failed", it would count against a page that the crawl has read.
        self.status.report.outcomes["other"] += 1
        if response.status >= 400:
            raise ProxyRefused(
                f"{self._proxy.name} answers HTTP {response.status} even for {logged_url(url)}, "
                "so it may not reach the shop. Check `proxy`"
            )
