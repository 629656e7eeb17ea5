"""Takes a site's secrets out of each reply before a spider sees it, and out of Scrapy's log."""

import logging

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from pricelake.config.secrets import MASK
from pricelake.spiders.middlewares.base import Middleware
from pricelake.spiders.secrets import Mask, MaskingFormatter


class MaskingMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (self.job and (hidden := self.job.hidden)):
            raise NotConfigured
        # A body is masked byte by byte, so that all else in it stays as it was sent.
        self._mask = Mask({*hidden, *(text.encode().decode("latin-1") for text in hidden)})
        for handler in logging.root.handlers:
            handler.setFormatter(MaskingFormatter(handler.formatter, self._mask))
        if not crawler.settings.getbool("MASK_REPLIES"):
            raise NotConfigured

    def process_response(self, request: Request, response: Response) -> Response:
        if request.meta.get("is_subrequest"):
            return response
        if MASK in request.url and response.status >= 400:  # Or it would count as gone.
            raise ValueError("its link holds the secret value of a header or cookie")
        headers = {
            name: values if name in (b"Location", b"Set-Cookie") else [*map(self._masked, values)]
            for name, values in response.headers.items()
        }
        body, url = self._masked(response.body), self._mask(response.url)
        return response.replace(url=url, headers=headers, body=body)

    def _masked(self, raw: bytes) -> bytes:
        return self._mask(raw.decode("latin-1")).encode("latin-1")
