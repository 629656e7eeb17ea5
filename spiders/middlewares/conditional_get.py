"""Conditional requests. A 304 is answered from the stored reply, and then read like any other.

So the crawl's batch has its own copy of the page and its own observations, which lineage, replay
and retention treat as they do all others.
"""

import math
import time
from email.utils import parsedate_to_datetime
from functools import cached_property, lru_cache

import pyarrow as pa
import pyarrow.parquet as pq
from scrapy.http import Response

from pricelake.config.sites import Site
from pricelake.lake import batches
from pricelake.lake.batches import Manifest
from pricelake.lake.home import Home
from pricelake.spiders.frontier.cards import is_due
from pricelake.spiders.frontier.change_rates import DAY_SECONDS
from pricelake.spiders.frontier.history.known_pages import History, KnownPage
from pricelake.spiders.logbook import shown
from pricelake.spiders.urls.links import Links

MAX_ETAG_LENGTH = 1024


def _seconds(date: str) -> float:
    try:
        return parsedate_to_datetime(date).timestamp()
    except (ValueError, OverflowError):
        return math.inf


class Copies:
    def __init__(self, home: Home, site: Site, links: Links, memory: History) -> None:
        self._home, self._site, self._links, self._memory = home, site, links, memory
        self._part = lru_cache(maxsize=2)(self._read_part)

    def conditions(self, url: str) -> dict[str, bytes]:
        """The headers that ask for a page only if it differs from the stored reply."""
        known = self._memory.page(self._links.key(url))
        if not (known and known.reply_id and known.downloaded_at and known.url == shown(url)):
            return {}
        # A shop's validators may not follow its prices, so they are not trusted for ever.
        downloaded_at = known.downloaded_at * DAY_SECONDS
        if is_due(known.key, downloaded_at, time.time(), self._site.refresh.details_days):
            return {}
        if known.etag and known.etag.isprintable() and len(known.etag) <= MAX_ETAG_LENGTH:
            return {"If-None-Match": known.etag.encode("latin-1")}
        # A date cannot tell of a second change within its own second.
        if known.last_modified and _seconds(known.last_modified) + 1 <= downloaded_at:
            return {"If-Modified-Since": known.last_modified.encode("latin-1")}
        return {}

    def restore(self, response: Response) -> Response | None:
        """A 304 with the body that it stands for. None if that is no longer kept."""
        known = self._memory.page(self._links.key(response.url))
        if not (known and (stored := self._stored(known))):
            return None
        content_type, body = stored
        headers = {
            "Content-Type": content_type,
            "ETag": known.etag,
            "Last-Modified": known.last_modified,
        }
        sent = {name: value.encode("latin-1") for name, value in headers.items() if value}
        return response.replace(body=body, headers=sent)

    @cached_property
    def _manifests(self) -> dict[str, Manifest]:
        return {b.id: b.manifest for b in batches.catalogue(self._home.lake, self._site.name)}

    def _stored(self, known: KnownPage) -> tuple[str | None, bytes] | None:
        batch_id, _, number = (known.reply_id or "").partition("/")
        row, manifest = int(number), self._manifests.get(batch_id)
        for part in manifest.parts if manifest else ():
            if part.table != "replies":
                continue
            if row < part.rows:
                replies = self._part(batches.key(batch_id, part.file))
                return replies and (
                    replies["content_type"][row].as_py(),
                    replies["body"][row].as_py(),
                )
            row -= part.rows
        return None

    def _read_part(self, key: str) -> pa.Table | None:
        try:
            with self._home.lake.open(key) as part:
                return pq.read_table(part, columns=["content_type", "body"])
        except FileNotFoundError:
            return None
