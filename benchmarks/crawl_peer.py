"""The peer of benchmarks/crawl.py: a bare Scrapy spider with extruct."""

from collections.abc import Iterator

import extruct
from scrapy import Request, Spider
from scrapy.http import Response

SYNTAXES = ["json-ld", "microdata", "opengraph"]


class BareSpider(Spider):
    name = "bare"

    def __init__(self, start: str) -> None:
        super().__init__()
        self.start_urls = [start]

    def parse(self, response: Response) -> Iterator[Request]:
        yield from response.follow_all(css="nav a:not([href*='?'])", callback=self.listing)

    def listing(self, response: Response) -> Iterator[Request]:
        yield from response.follow_all(css=".product-card a.title", callback=self.product)
        yield from response.follow_all(css="a.next", callback=self.listing)

    def product(self, response: Response) -> dict[str, object]:
        found = extruct.extract(response.body, response.url, syntaxes=SYNTAXES)
        return {"url": response.url} | found
