"""Resumes a crawl: what an unfinished one was answered is read from the lake, not asked again.

The crawl thus retraces its steps at the speed of extraction, and needs no saved state of its own.
"""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from pricelake.lake import batches
from pricelake.lake.clock import SKEW
from pricelake.lake.replies import read_part, reader
from pricelake.spiders.middlewares.base import Middleware
from pricelake.spiders.middlewares.conditional_get import is_conditional
from pricelake.spiders.responses import encoded, logged_url

MIN_PAUSE_ALLOWED = timedelta(hours=1)
"""Answers serve for as long after a crawl stopped as it had run, and at least for this long."""
MIN_FAILED_RUN = timedelta(minutes=10)
"""A shorter crawl that the shop itself ended is better made afresh."""


class Answer(NamedTuple):
    at: datetime
    status: int
    headers: dict[str, bytes]
    reply: tuple[str, int] | None
    """The part and row of its body."""


class ResumeMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (self.job and self.job.unfinished):
            raise NotConfigured
        self._reply = reader(self.home.lake)
        self._answers: dict[str, Answer] = {}
        for batch_id in self.job.unfinished:
            self._answers |= self._answers_of(batch_id)
        if self._answers:
            self.status.log(f"resuming, with {len(self._answers)} answers already in the lake")

    def process_request(self, request: Request) -> Response | None:
        request.meta.pop("answered_at", None)  # Of an earlier try.
        if request.meta.get("is_subrequest") or not self.may_send(request):
            return None
        answer = self._answers.pop(logged_url(request.url), None)
        if not answer or (answer.status == 304 and not is_conditional(request)):
            return None
        headers, body = answer.headers, b""
        if answer.reply:
            if not (stored := self._reply(*answer.reply)):
                return None
            headers, body = headers | encoded({"Content-Type": stored[0]}), stored[1]
        request.meta["answered_at"] = answer.at
        self.status.report.requests += 1
        self.status.note("resumed: a page was read as an unfinished crawl had fetched it")
        return Response(request.url, answer.status, headers, body, request=request)

    def _answers_of(self, batch_id: str) -> dict[str, Answer]:
        lake = self.home.lake
        keys = lake.keys(batches.folder(batch_id))
        replies = {
            url: (key, row)
            for key in keys
            if key.startswith(batches.key(batch_id, "replies-"))
            and (part := read_part(lake, key, "url"))
            for row, url in enumerate(part["url"].to_pylist())
        }
        answers = {}
        for key in keys:
            part = key.startswith(batches.key(batch_id, "fetches-")) and read_part(lake, key)
            for row in part.to_pylist() if part else ():
                url, status, outcome = row["url"], row["status"] or 0, row["outcome"]
                headers = encoded({"ETag": row["etag"], "Last-Modified": row["last_modified"]})
                if outcome in ("product", "listing") and url in replies:
                    answers[url] = Answer(row["fetched_at"], status, headers, replies[url])
                elif status in (404, 410):
                    answers[url] = Answer(row["fetched_at"], status, {}, None)
                elif status > 300 and outcome == "redirect" and row["detail"] != url:
                    to = {"Location": row["detail"].encode()}
                    answers[url] = Answer(row["fetched_at"], status, to, None)
        if not (times := [answer.at for answer in answers.values()]):
            return {}
        ran, paused = max(times) - min(times), datetime.now(UTC) - max(times)
        is_brief = batches.key(batch_id, "manifest.json") in keys and ran < MIN_FAILED_RUN
        return {} if is_brief or not -SKEW <= paused <= max(ran, MIN_PAUSE_ALLOWED) else answers
