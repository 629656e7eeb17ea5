"""Runs a user's own Scrapy spider, from HOME/spiders/, as the crawl of a site."""
