"""The spider that fetches a single page, for `pricelake extract URL`."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from pricelake.spiders.base import SiteSpider
from pricelake.spiders.responses import cause, header, logged_url, why_unread


class PageSpider(SiteSpider):
    name = "page"

    async def start(self) -> AsyncIterator[Request]:
        meta = {"download_maxsize": self.settings["SITEMAP_MAXSIZE"]}  # It may be a feed.
        [url] = self.job.site.start_urls
        yield Request(url, meta=meta, errback=self.errback, dont_filter=True)

    def parse(self, response: Response, **_: Any) -> None:
        url = logged_url(response.url)
        if unread := why_unread(response):
            self.status.fail(f"{url}: {unread.detail}")
        else:
            self.status.report.reply = url, header(response, "Content-Type"), response.body

    def errback(self, failure: Failure) -> None:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        assert error
        self.status.fail(f"{logged_url(request.url)}: {cause(error)}")
