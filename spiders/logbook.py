"""What a crawl has found and missed: streamed to its batch, and summed up in its report."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from scrapy import Request
from scrapy.http import Response

from pricelake.core import urls
from pricelake.core.offer import Reading
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.schema import Outcome
from pricelake.spiders.job import Report

PROGRESS_SECONDS = 10
NAMED_GAPS = 5
MAX_NOTES = 20


def header(response: Response | None, name: str) -> str | None:
    value = response.headers.get(name) if response else None
    return value.decode("latin-1") if value else None


def shown(url: str) -> str:
    """An address as it may be logged: with no password or session id."""
    return urls.normalise(url) or "an address that is not http(s)"


def _answered_at(request: Request | None) -> datetime:
    """Now, but for what a resumed crawl reads from the lake."""
    return (request and request.meta.get("answered_at")) or datetime.now(UTC)


class Logbook:
    def __init__(
        self,
        tell: Callable[[str], None],
        writer: BatchWriter | None,
        hide: Callable[[str], str] = str,
    ) -> None:
        """`hide` takes secrets out of all that is told or logged, but for replies and readings."""
        self.report = Report()
        self.gaps = 0
        self.url_rules_version = 0
        self._tell, self._writer, self._hide = tell, writer, hide
        self._notes: Counter[str] = Counter()
        self._told_at = time.monotonic()

    @property
    def stopped(self) -> bool:
        return bool(self.report.blocked or self.report.error)

    def tell(self, what: str) -> None:
        self._tell(self._hide(what))

    def block(self, why: str) -> None:
        """Stop the crawl, because the shop does not want it. The first cause stands."""
        if not self.stopped:
            self.report.blocked = self._hide(why)

    def fail(self, why: str) -> None:
        """Stop the crawl, because it went wrong. The first cause stands."""
        if not self.stopped:
            self.report.error = self._hide(why)

    def note(self, what: str) -> None:
        """Something that a person should hear: once, with how often it happened."""
        what = self._hide(what)
        known = what in self._notes or len(self._notes) < MAX_NOTES
        self._notes[what if known else "a note that there was no room for"] += 1

    def gap(self, why: str, *, always_named: bool = False) -> None:
        """Note that offers may have been missed, so that the crawl is not complete."""
        self.gaps += 1
        if always_named or self.gaps <= NAMED_GAPS:
            self.report.notes.append(f"not complete: {self._hide(why)}")

    def fetched(
        self,
        request: Request,
        response: Response | None,
        outcome: Outcome,
        detail: str | None = None,
    ) -> None:
        self.report.outcomes[outcome] += 1
        if self._writer:
            texts = {
                "detail": detail,
                "referrer": request.meta.get("referrer"),
                "etag": header(response, "ETag"),
                "last_modified": header(response, "Last-Modified"),
            }
            self._writer.fetched(
                self._hide(shown(request.url)),
                _answered_at(request),
                outcome,
                status=response.status if response else None,
                **{column: text and self._hide(text) for column, text in texts.items()},
            )
        if time.monotonic() - self._told_at >= PROGRESS_SECONDS:
            self._told_at = time.monotonic()
            self.tell(f"so far, {self.report}")

    def respelled(self, url: str, fetched_as: str) -> None:
        """Log as a redirect that a card's link is tidied, so that the card still finds its page."""
        if self._writer:
            self._writer.fetched(url, datetime.now(UTC), "redirect", detail=fetched_as)

    def observe(
        self, response: Response, readings: Sequence[Reading], reply_id: str | None = None
    ) -> str | None:
        """Return the stored reply's id. Given that, a later call does not store it again."""
        self.report.observations += len(readings)
        if self._writer:
            url, now = shown(response.url), _answered_at(response.request)
            content_type = header(response, "Content-Type")
            reply_id = reply_id or self._writer.store_reply(url, now, content_type, response.body)
            for reading in readings:
                self._writer.observe(reading, now, url, reply_id)
        return reply_id

    def count(self, **figures: int) -> None:
        """Add figures to the batch's manifest."""
        if self._writer:
            self._writer.counts.update(figures)

    def checkpoint(self) -> None:
        """Store the answers so far, for a later crawl to resume from."""
        if self._writer:
            self._writer.flush("replies")
            self._writer.flush("fetches")

    def close(self, *, whole: bool, exhaustive: bool, walked: bool) -> Report:
        """Commit the batch. The arguments are as routes.py has them."""
        report = self.report
        report.notes += [f"{n} ({c} times)" if c > 1 else n for n, c in self._notes.items()]
        if self.gaps > NAMED_GAPS:
            report.notes.append(f"not complete: {self.gaps} such gaps in all")
        report.complete = exhaustive and not (self.gaps or self.stopped)
        if self._writer:
            self._writer.counts["requests"] = report.requests
            self._writer.counts["walks"] = int(walked)
            self._writer.commit(
                kind="crawl",
                scope="site",
                whole=whole,
                complete=report.complete,
                blocked=report.blocked,
                error=report.error,
                notes=report.notes,
                url_rules_version=self.url_rules_version,
            )
        return report
