"""The peer of benchmarks/crawl.py: a bare Scrapy spider with extruct."""

import re
from collections.abc import Iterator

import extruct
from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor


class BareSpider(Spider):
    name = "bare"

    def __init__(self, start: str, syntaxes: str, links: str) -> None:
        """`links` are "told" by selectors, or "sought" on every page, as for an unknown shop."""
        super().__init__()
        self.start_urls = [start]
        self._options = {"syntaxes": syntaxes.split(",")} if syntaxes else {}
        self._seeks = links == "sought"
        self._links = LinkExtractor(allow=re.escape(start), deny=["/cart", "filter"])

    def parse(self, response: Response) -> Iterator[object]:
        if not self._seeks:
            yield from response.follow_all(css="nav a:not([href*='?'])", callback=self.listing)
            return
        if "/products/" in response.url:
            yield self.product(response)
        yield from response.follow_all(self._links.extract_links(response))

    def listing(self, response: Response) -> Iterator[Request]:
        yield from response.follow_all(css=".product-card a.title", callback=self.product)
        yield from response.follow_all(css="a.next", callback=self.listing)

    def product(self, response: Response) -> dict[str, object]:
        return {"url": response.url} | extruct.extract(response.body, response.url, **self._options)
