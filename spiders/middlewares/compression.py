"""Unpack a reply as Scrapy does, but flag a stream that stops short, which it passes as whole."""

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.http import Response

from pricelake.spiders.responses import header, stream_ends


class CompressionMiddleware(HttpCompressionMiddleware):
    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        encoding = (header(response, "Content-Encoding") or "identity").strip().lower()
        unpacked = super().process_response(request, response)  # It refuses one too large.
        if response.body and encoding != "identity":
            if encoding not in ("gzip", "x-gzip", "deflate"):  # It was not asked for.
                unpacked.flags.append("partial")
            elif not stream_ends(response.body):
                unpacked.flags.append("dataloss")
        return unpacked
