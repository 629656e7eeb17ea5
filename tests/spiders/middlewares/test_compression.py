import gzip
from random import Random

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.spiders import Spider
from scrapy.statscollectors import StatsCollector

from pricelake.spiders.middlewares.compression import CompressionMiddleware
from pricelake.spiders.responses import stream_ends

URL, LIMIT = "https://shop.example/", 3000


def unpack(middleware, body):
    request = Request(URL, meta={"download_maxsize": LIMIT})
    response = Response(URL, body=body, headers={"Content-Encoding": "gzip"})
    try:
        return middleware.process_response(request, response)
    except Exception as error:
        return type(error)


def test_gzip_is_unpacked_as_by_scrapy_whether_whole_cut_damaged_or_too_large():
    crawler, random, seen = Crawler(Spider), Random(18), set()
    crawler.stats = StatsCollector(crawler)
    ours, scrapys = (m(crawler=crawler) for m in (CompressionMiddleware, HttpCompressionMiddleware))
    for _ in range(600):
        size = random.choice([0, 1, 900, LIMIT - 1, LIMIT, LIMIT + 1])
        body = gzip.compress(
            bytes(random.choices(b"<p>$19 ", k=size)), random.randrange(10), mtime=0
        )
        at = random.randrange(10, len(body))
        damaged = body[:at] + bytes([body[at] ^ 1 << random.randrange(8)]) + body[at + 1 :]
        body = random.choice([body, body, body[:at], damaged, body * 2, body + b"\n"])
        got, wanted = unpack(ours, body), unpack(scrapys, body)
        if isinstance(wanted, Response):
            flags = [] if stream_ends(body) else ["dataloss"]
            assert (got.body, got.headers, got.flags) == (wanted.body, wanted.headers, flags)
            seen.add(bool(flags))
        else:
            assert got is wanted
            seen.add(wanted)
    assert seen >= {True, False, IgnoreRequest}
