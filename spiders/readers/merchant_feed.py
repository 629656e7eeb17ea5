"""Google Merchant feeds that a shop serves. They are parsed as `pricelake import` parses them."""

import gzip
import io
import re
import zlib
from dataclasses import replace
from datetime import UTC, datetime

from pricelake.core.errors import PricelakeError
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.readers.reader import Reader, Reply
from pricelake.spiders.readers.readings import with_exact_prices

MAX_UNPACKED = 256 << 20

_HEAD = 4096
_GZIP = b"\x1f\x8b"
_XML = re.compile(rb"(?s)<(?:rss|feed|rdf:RDF)\b.*?base\.google\.com/c?ns/1\.0")
_NEEDED = {b"id", b"title", b"price"}


class MerchantFeed(Reader):
    name = "merchant-feed"

    def claims(self, reply: Reply) -> bool:
        head = _head(reply.body)
        return bool(_XML.search(head)) or _is_tabbed(head)

    def read(self, reply: Reply) -> Extraction:
        try:
            return self._listing(reply)
        except (PricelakeError, SyntaxError, OSError, EOFError, zlib.error, UnicodeError) as error:
            return Extraction("other", cut_short=f"The feed cannot be read: {error}")

    def _listing(self, reply: Reply) -> Extraction:
        # Importing price files brings in Arrow, which a crawl of pages does without.
        from pricelake.core.tables import feeds, headers
        from pricelake.core.tables.feed_attributes import with_attributes_read
        from pricelake.core.tables.rows import RowReader

        body = _unpacked(reply.body).lstrip()
        if is_xml := bool(_XML.search(body[:_HEAD])):
            table = feeds.xml_table(lambda: io.BytesIO(body))
        else:
            table = feeds.tabbed_table(
                lambda: io.TextIOWrapper(io.BytesIO(body), "utf-8-sig", newline=""), is_fetched=True
            )
        table = feeds.on_sale_at(table, reply.at or datetime.now(UTC))
        locale = reply.site.locale if reply.site else None
        table = with_attributes_read(table, reply.site.country if reply.site else None, locale, {})
        rows = RowReader(table, headers.assign(table.headers, {}), reply.currency, locale)
        readings = (rows.read(row)[0] for row in table.rows())
        found = [replace(one, kind="page", extractor=self.name) for one in readings]
        found = [
            one if one.fault else replace(one, offer=with_exact_prices(one.offer)) for one in found
        ]
        is_garbled = any(one.fault and not one.offer.sku for one in found)
        why = "Some of the feed's rows are too garbled to tell their offers."
        listing = Extraction("listing", found, notes=rows.notes(), may_be_cut=not is_xml)
        return replace(listing, cut_short=why) if is_garbled else listing


def _head(body: bytes) -> bytes:
    if not body.startswith(_GZIP):
        return body[:_HEAD]
    try:
        return zlib.decompressobj(wbits=31).decompress(body[:_HEAD], _HEAD)
    except zlib.error:
        return b""


def _unpacked(body: bytes) -> bytes:
    if body.startswith(_GZIP):
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_UNPACKED + 1)
    if len(body) > MAX_UNPACKED:
        raise PricelakeError(f"it is over {MAX_UNPACKED >> 20} MiB. Save it, and import the file.")
    return body


def _is_tabbed(head: bytes) -> bool:
    names = head.removeprefix(b"\xef\xbb\xbf").partition(b"\n")[0].lower().split(b"\t")
    return {name.strip(b'" \r') for name in names} >= _NEEDED
