"""The Scrapy project: the web -> raw batches."""
