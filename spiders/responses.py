"""What a reply says to the crawler, apart from offers: go elsewhere, go away, or a sitemap."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from scrapy.exceptions import DownloadCancelledError, ResponseDataLossError
from scrapy.http import Headers, Response
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.sitemap import Sitemap

from pricelake.core import urls
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.frontier.change_rates import DAY_SECONDS
from pricelake.spiders.logbook import header
from pricelake.spiders.settings import MAX_SITEMAP_BYTES

_DOWNLOAD = re.compile(rb"(image|audio|video|font)/|application/(pdf|zip|octet-stream)")
_SIZE_LIMIT = re.compile(r"(?:download max size|DOWNLOAD_MAXSIZE|specified maximum) \((\d+)")
_TWISTED_FAILURE = re.compile(r"\[<twisted\.python\.failure\.Failure \S+ (.*)>\]")
_SITEMAP_END = re.compile(
    rb"</(\w+:)?(urlset|sitemapindex)\s*>|<(\w+:)?(urlset|sitemapindex)[^<]*/>"
)


def is_download(headers: Headers) -> bool:
    return bool(_DOWNLOAD.match(headers.get("Content-Type") or b""))


def redirect_target(response: Response) -> str | None:
    if response.status in (301, 302, 303, 307, 308) and (to := response.headers.get("Location")):
        return urls.absolute(to.decode(errors="replace"), response.url)
    return None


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
    """An error in one line. The addresses that it quotes lose their queries and sessions."""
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


def sitemap_entries(response: Response) -> Iterator[tuple[str, bool, float | None]]:
    """Each address in an XML or text sitemap, whether that is another sitemap, and its date."""
    body = response.body
    if gzip_magic_number(response):
        body = gunzip(body, max_size=MAX_SITEMAP_BYTES)
    body = body.strip()
    if body.startswith((b"http://", b"https://")):
        yield from ((line, False, None) for line in body.decode(errors="replace").split())
    elif re.search(rb"<(\w+:)?(urlset|sitemapindex)\b", body[:4096]):
        try:
            sitemap = Sitemap(body)
        except StopIteration:
            raise ValueError("it is not XML") from None
        for entry in sitemap:
            yield entry["loc"], sitemap.type == "sitemapindex", _day(entry.get("lastmod", ""))
        # Scrapy unpacks and parses what it can of a broken file, and does not say so.
        if not _SITEMAP_END.search(body[-4096:]):
            raise ValueError("it is cut off")


def _day(text: str) -> float | None:
    """A W3C date or time, in days since 1970."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / DAY_SECONDS
