"""A plain Scrapy spider for the tutorial's shop. Copy it to HOME/spiders/."""

import scrapy


class CornerSpider(scrapy.Spider):
    name = "corner"

    def parse(self, response):
        yield from response.follow_all(css=".products a", callback=self.parse_product)

    def parse_product(self, response):
        yield {
            "name": response.css("h1::text").get(),
            "price": response.css(".price::text").get(),
            "availability": bool(response.css("button")),
        }
