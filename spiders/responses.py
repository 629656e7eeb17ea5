"""What a reply, or the lack of one, means to a crawl: its outcome, its offers or its sitemap."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, ResponseDataLossError
from scrapy.http import Response
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.sitemap import Sitemap

from pricelake.core import urls
from pricelake.lake.schema import Outcome
from pricelake.spiders.exceptions import Forbidden
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.settings import SITEMAP_MAXSIZE

_SIZE_LIMIT = re.compile(r"(?:download max size|DOWNLOAD_MAXSIZE|specified maximum) \((\d+)")
_TWISTED_FAILURE = re.compile(r"\[<twisted\.python\.failure\.Failure \S+ (.*)>\]")
_SITEMAP_END = re.compile(
    rb"</(\w+:)?(urlset|sitemapindex)\s*>|<(\w+:)?(urlset|sitemapindex)[^<]*/>"
)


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


def is_cut_off(response: Response) -> bool:
    """Whether a page that states no length stops short. Half a price would still be a number."""
    if "partial" not in response.flags or b"<html" not in (page := response.body.lower()):
        return False
    if b"</body" in page or b"</html" in page:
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
    """Each URL in an XML or text sitemap."""
    body = response.body
    if gzip_magic_number(response):
        body = gunzip(body, max_size=SITEMAP_MAXSIZE)
    body = body.strip()
    if body.startswith((b"http://", b"https://")):
        yield from map(SitemapEntry, body.decode(errors="replace").split())
    elif re.search(rb"<(\w+:)?(urlset|sitemapindex)\b", body[:4096]):
        try:
            sitemap = Sitemap(body)
        except StopIteration:
            raise ValueError("it is not XML") from None
        is_index = sitemap.type == "sitemapindex"
        for entry in sitemap:
            yield SitemapEntry(entry["loc"], is_index, _day(entry.get("lastmod", "")))
        # Scrapy unpacks and parses what it can of a broken file, and does not say so.
        if not _SITEMAP_END.search(body[-4096:]):
            raise ValueError("it is cut off")


def _day(text: str) -> float | None:
    """A W3C date or time, in days since 1970."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86_400
