"""Do not download a picture, a film or a PDF where a page was expected."""

import re

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from pricelake.spiders.middlewares.base import Middleware

_MEDIA = re.compile(rb"(image|audio|video|font)/|application/(pdf|zip|octet-stream)")


class SkipMediaMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._skip, signals.headers_received)

    def _skip(self, headers: Headers, request: Request) -> None:
        if request.meta.get("expects_html") and _MEDIA.match(headers.get("Content-Type") or b""):
            raise StopDownload(fail=False)
