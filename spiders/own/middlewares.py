"""The middlewares that only a user's spider needs."""

from scrapy import Request
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from pricelake.spiders.exceptions import Unsent
from pricelake.spiders.middlewares.base import Middleware
from pricelake.spiders.own.downloader import FOUND_ON
from pricelake.spiders.responses import logged_url
from pricelake.spiders.signals import link_followed, send


class LinksMiddleware(BaseSpiderMiddleware):
    """Leaves out what the site's `exclude` names, and tells which page led to which."""

    def get_processed_request(self, request: Request, response: Response | None) -> Request | None:
        if response:
            if any(one.search(request.url) for one in self.crawler.settings["JOB"].site.exclude):
                return None
            request.meta[FOUND_ON] = logged_url(response.url)
            send(self.crawler.signals, link_followed, response=response)
        return request


class ConductMiddleware(Middleware):
    """Comes after the user's, and undoes what they or the spider did against our conduct."""

    def process_request(self, request: Request) -> None:
        request.headers["User-Agent"] = self.crawler.settings["USER_AGENT"]
        request.meta.pop("dont_proxy", None)
        if request.meta.pop("proxy", None):
            request.headers.pop("Proxy-Authorization", None)
            # To go on without any would show the shop an address that it was not meant to see.
            if not self.job.request_options.proxy:
                self.status.fail("the spider chooses a proxy. Give it as `proxy` in the site file")
                raise Unsent
