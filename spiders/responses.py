"""What a reply, or the lack of one, means to a crawl: its outcome, its offers or its sitemap."""

import io
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from lxml import etree
from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, ResponseDataLossError
from scrapy.http import Response
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.sitemap import Sitemap
from w3lib.encoding import read_bom

from pricelake.core import urls
from pricelake.lake.schema import Outcome
from pricelake.spiders.exceptions import Forbidden
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.settings import SITEMAP_MAXSIZE

_SIZE_LIMIT = re.compile(r"(?:download max size|DOWNLOAD_MAXSIZE|specified maximum) \((\d+)")
_TWISTED_FAILURE = re.compile(r"\[<twisted\.python\.failure\.Failure \S+ (.*)>\]")
_SITEMAP_ROOT = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)\b")
_PAGE_START = re.compile(rb"<(?:html|body|!doctype html)")
_ENDS_IN_NUMBER = re.compile(rb"\d[.,]?\Z")
_PIECE = 1 << 14


class Unread(NamedTuple):
    """Why a request gave no page to read, as the fetch log puts it."""

    outcome: Outcome
    detail: str


class Hop(NamedTuple):
    """A redirect that was followed."""

    response: Response
    onward: Request


class SitemapEntry(NamedTuple):
    url: str
    is_sitemap: bool = False
    dated: float | None = None


def header(response: Response | None, name: str) -> str | None:
    value = response.headers.get(name) if response else None
    return value.decode("latin-1") if value else None


def http_date(text: str | None) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text or "")
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def encoded(headers: Mapping[str, str | None]) -> dict[str, bytes]:
    """The reverse of `header`, for a reply that is made from stored values."""
    return {name: value.encode("latin-1") for name, value in headers.items() if value}


def logged_url(url: str) -> str:
    """A URL as it may be logged: with no password or session id."""
    return urls.normalise(url) or "a URL that is not http(s)"


def hops(request: Request) -> Sequence[Hop]:
    passed: Sequence[Hop] = request.meta.get("hops", ())
    return passed


def last_request(request: Request) -> Request:
    return passed[-1].onward if (passed := hops(request)) else request


def answered_at(request: Request) -> datetime:
    """Now, but for what a resumed crawl reads from the lake."""
    return request.meta.get("answered_at") or datetime.now(UTC)


def why_unread(response: Response) -> Unread | None:
    """What a reply's status means. None if its body is there to be read."""
    status, said = response.status, f"HTTP {response.status}"
    if status < 300 or (status == 304 and "cached" in response.flags):
        return None
    if unfollowed := response.meta.get("unfollowed"):
        return Unread(*unfollowed)
    if status in (404, 410):
        return Unread("gone", said)
    if status == 401:
        return Unread("forbidden", f"{said}: it needs a login")
    return Unread("blocked" if status == 429 or is_wall(response) else "failed", said)


def why_unanswered(error: BaseException) -> Unread:
    return Unread("forbidden" if isinstance(error, Forbidden) else "failed", cause(error))


def is_wall(response: Response) -> bool:
    """Whether a reply with an error status is a challenge or a refusal, and not a fault."""
    if response.status in (403, 430) or header(response, "cf-mitigated") == "challenge":
        return True
    content_type = header(response, "Content-Type")
    return read_reply(response.body, response.url, content_type=content_type).kind == "blocked"


def stream_ends(packed: bytes) -> bool:
    """Whether gzip or deflate data is whole. Scrapy unpacks what it can, and does not say."""
    for wbits in (47, -15):  # With either header, or with none.
        stream = zlib.decompressobj(wbits)
        try:
            for start in range(0, len(packed), _PIECE):
                stream.decompress(packed[start : start + _PIECE])
                while stream.eof and stream.unused_data.startswith(b"\x1f\x8b"):  # Another member.
                    rest, stream = stream.unused_data, zlib.decompressobj(wbits)
                    stream.decompress(rest)
        except zlib.error:
            continue
        return stream.eof
    return False


def is_cut_off(response: Response) -> bool:
    """Whether a reply stops short. Half a price would still be a number.

    Scrapy flags one "partial" if it states no length, and "dataloss" if it lacks its end. A page
    that stops within a number was cut before it was sent, whatever length it states.
    """
    is_broken = "dataloss" in response.flags
    if not (is_broken or "partial" in response.flags or _ENDS_IN_NUMBER.search(response.body[-2:])):
        return False
    page = response.body.lower()
    if is_broken:
        return not page.rstrip().endswith(b"</html>")
    # A feed's descriptions may hold markup, but it does not begin with any.
    is_page = b"\t" not in page.partition(b"<")[0].strip() and _PAGE_START.search(page, 0, 4096)
    if not is_page or b"</body" in page or b"</html" in page:
        return False
    # Those two may be left out, but seldom by one who closes the head.
    return b"</head>" in page or not page.rstrip().endswith(b">")


def cause(error: BaseException) -> str:
    """An error in one line. The URLs that it quotes lose their queries and sessions."""
    if isinstance(error, ResponseDataLossError):
        return "the connection closed in the middle of the reply"
    if limit := _SIZE_LIMIT.search(str(error)):
        return f"it is larger than {int(limit[1]) >> 20} MiB"
    if isinstance(error, DownloadCancelledError):  # It stated no length, and went on and on.
        return "it is larger than the limit on a reply"
    if wrapped := _TWISTED_FAILURE.fullmatch(str(error)):
        return f"the connection failed: {wrapped[1].rstrip('.'):.200}"
    text = re.sub(r"(https?://[^\s?;]+)[?;]\S+", r"\1", " ".join(str(error).split()))[:300]
    if "certificate" in text.lower():
        return f"its TLS certificate is not trusted ({text})"
    return text.rstrip(".") or type(error).__name__


def sitemap_entries(response: Response) -> Iterator[SitemapEntry]:
    """Each URL in an XML, RSS, Atom or text sitemap."""
    body, is_whole = response.body, True
    if gzip_magic_number(response):
        body, is_whole = gunzip(body, max_size=SITEMAP_MAXSIZE), stream_ends(body)
    encoding, mark = read_bom(body)
    body = body.removeprefix(mark or b"").lstrip()
    if body[:16].decode(encoding or "utf-8", "replace").startswith(("http://", "https://")):
        text = body.decode(encoding or "utf-8", "replace")
        yield from map(SitemapEntry, text.split())
        is_whole &= text.endswith("\n") or "partial" not in response.flags
    elif root := _SITEMAP_ROOT.search(body[:4096]):
        yield from _in_urlset(body) if root[1] in (b"urlset", b"sitemapindex") else _in_feed(body)
        # What can be parsed of a broken file is, and nothing says so.
        end = rb"</(\w+:)?%b\s*>|<(\w+:)?%b[^<]*/>" % (root[1], root[1])
        is_whole &= bool(re.search(end, body[-4096:]))
    if not is_whole:
        raise ValueError("it is cut off")


def _in_urlset(body: bytes) -> Iterator[SitemapEntry]:
    try:
        sitemap = Sitemap(body)
    except StopIteration:
        raise ValueError("it is not XML") from None
    is_index = sitemap.type == "sitemapindex"
    for entry in sitemap:
        yield SitemapEntry(entry["loc"], is_index, _day(entry.get("lastmod", "")))


def _in_feed(body: bytes) -> Iterator[SitemapEntry]:
    tags = ("{*}item", "{*}entry")
    for _, item in etree.iterparse(
        io.BytesIO(body), tag=tags, recover=True, resolve_entities=False
    ):
        dated = _day(item.findtext("{*}updated") or item.findtext("{*}pubDate") or "")
        for link in item.iterchildren("{*}link"):
            url = (link.get("href") or link.text or "").strip()
            if url and link.get("rel", "alternate") == "alternate":
                yield SitemapEntry(url, dated=dated)
        item.clear()


def _day(text: str) -> float | None:
    """A W3C or RSS date or time, in days since 1970."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return stated.timestamp() / 86_400 if text and (stated := http_date(text)) else None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86_400
