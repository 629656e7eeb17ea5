"""The peer of oscar_requests.py: a spider that is told where Oscar's links and prices are."""

import scrapy


class OscarSpider(scrapy.Spider):
    name = "oscar"

    def __init__(self, start):
        super().__init__(start_urls=[start])

    def parse(self, response):
        if price := response.css(".product_main .price_color::text").get():
            yield {"url": response.url, "price": price}
        yield from response.follow_all(css="article.product_pod h3 a, .pagination a")
