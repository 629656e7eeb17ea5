"""Unpack a reply as Scrapy does, but flag a stream that stops short, which it passes as whole."""

from contextlib import suppress

from isal import isal_zlib
from scrapy import Request, Spider
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.http import Response

from pricelake.spiders.responses import header, stream_ends

_GZIP = 31


class CompressionMiddleware(HttpCompressionMiddleware):
    _is_whole = False
    """Whether the reply in hand was seen to end as it was unpacked."""

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        encoding = (header(response, "Content-Encoding") or "identity").strip().lower()
        self._is_whole = False
        unpacked = super().process_response(request, response)  # It refuses one too large.
        if response.body and encoding != "identity":
            if encoding not in ("gzip", "x-gzip", "deflate"):  # It was not asked for.
                unpacked.flags.append("partial")
            elif not (self._is_whole or stream_ends(response.body)):
                unpacked.flags.append("dataloss")
        return unpacked

    def _handle_encoding(
        self, body: bytes, content_encoding: list[bytes], max_size: int
    ) -> tuple[bytes, list[bytes]]:
        """Nearly every reply is one sound gzip stream, which ISA-L unpacks in a third of the time.

        Scrapy gets the rest, to save what it can of them or to refuse them.
        """
        if content_encoding == [b"gzip"]:
            stream = isal_zlib.decompressobj(_GZIP)
            with suppress(isal_zlib.error):  # type: ignore[arg-type]
                plain = stream.decompress(body, max_size)
                if stream.eof and not stream.unused_data:
                    self._is_whole = True
                    return plain, []
        return super()._handle_encoding(body, content_encoding, max_size)
