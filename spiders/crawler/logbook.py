"""What a crawl has found and missed: streamed to its batch, and summed up in its report."""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from scrapy import Request
from scrapy.http import Response

from lake import urls
from lake.batch_writer import BatchWriter
from lake.offer import Reading
from lake.schema import Outcome
from spiders.crawler.job import Report

PROGRESS_SECONDS = 10
SAMPLES = 3
NAMED_GAPS = 5


def header(response: Response | None, name: str) -> str | None:
    value = response.headers.get(name) if response else None
    return value.decode("latin-1") if value else None


def shown(url: str) -> str:
    """An address as it may be logged: with no password or session id."""
    return urls.normalise(url) or "an address that is not http(s)"


class Logbook:
    def __init__(self, tell: Callable[[str], None], writer: BatchWriter | None) -> None:
        self.report = Report()
        self.gaps = 0
        self.tell = tell
        self._writer = writer
        self._told_at = time.monotonic()

    @property
    def stopped(self) -> bool:
        return bool(self.report.blocked or self.report.error)

    def block(self, why: str) -> None:
        """Stop the crawl, because the shop does not want it. The first cause stands."""
        if not self.stopped:
            self.report.blocked = why

    def fail(self, why: str) -> None:
        """Stop the crawl, because it went wrong. The first cause stands."""
        if not self.stopped:
            self.report.error = why

    def gap(self, why: str, *, always_named: bool = False) -> None:
        """Note that offers may have been missed, so that the crawl is not complete."""
        self.gaps += 1
        if always_named or self.gaps <= NAMED_GAPS:
            self.report.notes.append(f"not complete: {why}")

    def fetched(
        self,
        request: Request,
        response: Response | None,
        outcome: Outcome,
        detail: str | None = None,
    ) -> None:
        self.report.outcomes[outcome] += 1
        if self._writer:
            self._writer.fetched(
                shown(request.url),
                datetime.now(UTC),
                outcome,
                status=response.status if response else None,
                detail=detail,
                referrer=request.meta.get("referrer"),
                etag=header(response, "ETag"),
                last_modified=header(response, "Last-Modified"),
            )
        if time.monotonic() - self._told_at >= PROGRESS_SECONDS:
            self._told_at = time.monotonic()
            self.tell(f"so far, {self.report}")

    def observe(self, response: Response, readings: Sequence[Reading]) -> None:
        self.report.observations += len(readings)
        if len(self.report.samples) < SAMPLES and not readings[0].fault:
            self.report.samples.append(readings[0].offer)
        if self._writer:
            url, now = shown(response.url), datetime.now(UTC)
            content_type = header(response, "Content-Type")
            reply_id = self._writer.store_reply(url, now, content_type, response.body)
            for reading in readings:
                self._writer.observe(reading, now, url, reply_id)

    def close(self) -> Report:
        report = self.report
        if self.gaps > NAMED_GAPS:
            report.notes.append(f"not complete: {self.gaps} such gaps in all")
        report.complete = not (self.gaps or self.stopped)
        if self._writer:
            self._writer.counts["requests"] = report.requests
            self._writer.commit(
                kind="crawl",
                scope="site",
                whole=True,
                complete=report.complete,
                blocked=report.blocked,
                error=report.error,
                notes=report.notes,
            )
        return report
