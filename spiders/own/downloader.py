"""Stands between a user's spider and all middlewares, where it sees how each request ends."""

from typing import Any

from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.http import Response
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from pricelake.spiders.responses import hops
from pricelake.spiders.signals import request_ended, send
from pricelake.spiders.status import CrawlStatus

FOUND_ON = "pricelake_found_on"
"""In a request's meta, the URL of the page whose callback yielded it."""
_SET_ASIDE = "pricelake_set_aside"
_OUR_KEYS = (
    *("site_policy", "referrer", "hops", "tries", "unfollowed", "answered_at", "afresh"),
    *("may_redirect", "known_page", "expects_html"),
)
"""A spider may have such keys of its own, and may copy a response's meta into a new request."""


class ReportingDownloader(Downloader):
    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        meta = request.meta
        if meta.get("is_subrequest"):  # Whoever sent it logs it.
            return super().fetch(request)
        if _SET_ASIDE not in meta:  # Or it is a retry, or the next hop of a redirect.
            meta[_SET_ASIDE] = {key: meta.pop(key) for key in _OUR_KEYS if key in meta}
            meta["referrer"] = meta.get(FOUND_ON)
            if handled := getattr(self.crawler.spider, "handle_httpstatus_list", None):
                meta.setdefault("handle_httpstatus_list", handled)
            if not self.settings.getbool("REDIRECT_ENABLED"):
                meta["dont_redirect"] = True
        return super().fetch(request).addBoth(self._ended, request)

    def _ended(self, result: Any, request: Request) -> Any:
        if isinstance(result, Request):
            return result
        logged, meta = request.copy(), request.meta
        if passed := hops(request):
            meta["redirect_urls"] = [hop.response.url for hop in passed]
            meta["redirect_reasons"] = [hop.response.status for hop in passed]
        for key in _OUR_KEYS:
            meta.pop(key, None)
        meta.update(meta.pop(_SET_ASIDE, {}))
        ending = result.value if isinstance(result, Failure) else result
        with (status := CrawlStatus.of(self.crawler)).catching():
            send(status.signals, request_ended, request=request, logged=logged, ending=ending)
        return result
