"""Conditional requests. A 304 is answered from the stored reply, and then read like any other.

So the crawl's batch has its own copy of the page and its own observations, which lineage, replay
and retention treat as they do all others.
"""

import time
from collections.abc import Callable
from functools import cached_property

from scrapy import Request
from scrapy.http import Response

from pricelake.lake import batches, catalogue, replies
from pricelake.lake.batches import Manifest
from pricelake.spiders.frontier.cards import is_due
from pricelake.spiders.frontier.change_rates import DAY_SECONDS
from pricelake.spiders.frontier.history.known_pages import KnownPage
from pricelake.spiders.middlewares.base import Middleware
from pricelake.spiders.responses import encoded, http_date, logged_url

MAX_ETAG_LENGTH = 1024
_CONDITIONS = ("If-None-Match", "If-Modified-Since")


def is_conditional(request: Request) -> bool:
    return any(name in request.headers for name in _CONDITIONS)


class ConditionalGetMiddleware(Middleware):
    def process_request(self, request: Request) -> None:
        if known_page := request.meta.get("known_page"):
            for name in _CONDITIONS:  # They may be those of the URL that redirected here.
                request.headers.pop(name, None)
            if not request.meta.get("afresh"):
                request.headers.update(self._conditions(request.url, known_page(request.url)))

    def process_response(self, request: Request, response: Response) -> Request | Response:
        known_page = request.meta.get("known_page")
        if not (known_page and response.status == 304 and is_conditional(request)):
            return response
        known = known_page(request.url)
        if not (stored := self._stored(known)):
            self.status.fetched(request, response, "failed", "its copy is gone; to be tried again")
            return request.replace(meta=request.meta | {"afresh": True})
        content_type, body = stored
        validators = {"ETag": known.etag, "Last-Modified": known.last_modified}
        headers = encoded({"Content-Type": content_type} | validators)
        return response.replace(body=body, headers=headers, flags=["cached"])

    def _conditions(self, url: str, known: KnownPage | None) -> dict[str, bytes]:
        """The headers that ask for a page only if it differs from the stored reply."""
        if not (known and known.reply_id and known.downloaded_at and known.url == logged_url(url)):
            return {}
        # They may be the same for each store, currency and language.
        crawl = self._manifests.get(known.reply_id.partition("/")[0])
        if crawl and crawl.request_digest != self.job.request_options.digest:
            return {}
        # A shop's validators may not follow its prices, so they are not trusted for ever.
        downloaded_at = known.downloaded_at * DAY_SECONDS
        if is_due(known.key, downloaded_at, time.time(), self.job.site.refresh.details_days):
            return {}
        if known.etag and known.etag.isprintable() and len(known.etag) <= MAX_ETAG_LENGTH:
            return {"If-None-Match": known.etag.encode("latin-1")}
        # A date cannot tell of a second change within its own second.
        modified = http_date(known.last_modified)
        if known.last_modified and modified and modified.timestamp() + 1 <= downloaded_at:
            return {"If-Modified-Since": known.last_modified.encode("latin-1")}
        return {}

    @cached_property
    def _manifests(self) -> dict[str, Manifest]:
        return {b.id: b.manifest for b in catalogue.read(self.home.lake, self.job.site.name)}

    @cached_property
    def _reply(self) -> Callable[[str, int], tuple[str | None, bytes] | None]:
        return replies.reader(self.home.lake)

    def _stored(self, known: KnownPage) -> tuple[str | None, bytes] | None:
        batch_id, _, number = (known.reply_id or "").partition("/")
        row, manifest = int(number), self._manifests.get(batch_id)
        parts = [part for part in manifest.parts if part.table == "replies"] if manifest else []
        for part in parts:
            if row < part.rows:
                return self._reply(batches.key(batch_id, part.file), row)
            row -= part.rows
        return None
