"""Before a crawl's batch is closed: reads again the pages that the later ones bear on."""

import zlib
from collections.abc import Iterator
from datetime import datetime

from pricelake.config.flow import EXTRACTOR
from pricelake.core.offer import DOUBTFUL_PRICE, Reading
from pricelake.lake import templates
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.extraction.currency_evidence import GUESS, settled
from pricelake.spiders.extraction.result import Findings, Kind
from pricelake.spiders.extraction.shop import FirstReadings
from pricelake.spiders.items import OffersItem, StoredReply
from pricelake.spiders.job import Job
from pricelake.spiders.readers import read
from pricelake.spiders.signals import page_read, pages_settled, send
from pricelake.spiders.status import CrawlStatus

MAX_UNSTORED_BYTES = 16 << 20
"""Of the pages that gave no offer and may yet prove to be products', which wait in memory."""


class SecondReadings:
    def __init__(self, job: Job, status: CrawlStatus, writer: BatchWriter) -> None:
        self._job, self._status, self._writer = job, status, writer
        self._home = Home(job.home)
        self._first = FirstReadings[tuple[str, str, Kind]]()
        self._kinds: dict[str, Kind] = {}
        self._typed: set[str] = set()
        """The replies with offers from a flow's own steps, which no reader could make again."""
        self._unstored: list[tuple[str, datetime, str | None, bytes, Findings]] = []
        self._room = MAX_UNSTORED_BYTES
        self._doubtful: dict[str, bool] = {}
        status.signals.connect(self._page_read, page_read)

    def stored(self, item: OffersItem) -> None:
        reply, (main, *_) = item.reply, item.readings
        if not reply:
            return
        assert reply.id
        if main.extractor == EXTRACTOR:
            self._typed.add(reply.id)
        elif first := reply.first_reading:
            self._first.add((reply.id, item.url, first[0]), first[1])
            reply.first_reading = None

    def conclude(self, *, walked: bool) -> None:
        shop, status, writer = self._job.shop, self._status, self._writer
        learned = shop.conclude(walked=walked)
        outdated = [one for one in self._first.outdated(shop) if one[0] not in self._typed]
        self._kinds = {url: kind for _, url, kind in outdated}
        writer.reread([reply_id for reply_id, *_ in outdated], self._stored_again)
        if products := list(self._unstored_again()):
            writer.restate(products, was="other", outcome="product")
            status.report.outcomes.update(product=len(products), other=-len(products))
            status.report.outcomes = +status.report.outcomes
        status.counts.update(shop.counts)
        if self._doubtful:
            send(status.signals, pages_settled, doubtful=self._doubtful)
        templates.store(self._home.lake, writer.batch_id, learned)
        status.tell_unread(but=products)
        self._tell(len(outdated) + len(products), walked=walked)

    def _page_read(self, url: str, at: datetime, reply: StoredReply, found: Extraction) -> None:
        if found.readings:
            reply.first_reading = found.kind, found.findings
        elif found.findings.is_unsure and self._room > 0:
            self._room -= len(body := zlib.compress(reply.body, 1))
            self._unstored.append((url, at, reply.content_type, body, found.findings))

    def _stored_again(
        self, url: str, at: datetime, content_type: str | None, body: bytes
    ) -> list[Reading] | None:
        """A stored reply keeps its first reading unless it still gives offers of that kind."""
        found = self._read(url, at, content_type, body)
        return found.readings if found.readings and found.kind == self._kinds[url] else None

    def _unstored_again(self) -> Iterator[str]:
        for url, at, content_type, packed, findings in self._unstored:
            if self._job.shop.may_differ(findings):
                found = self._read(url, at, content_type, body := zlib.decompress(packed))
                if found.kind == "product":
                    reply_id = self._writer.store_reply(url, at, content_type, body)
                    for reading in found.readings:
                        self._writer.observe(reading, at, url, reply_id)
                    self._status.count(url, found.readings)
                    yield url

    def _read(self, url: str, at: datetime, content_type: str | None, body: bytes) -> Extraction:
        site, shop, home = self._job.site, self._job.shop, self._home
        found = read(body, url, content_type=content_type, site=site, home=home, at=at, shop=shop)
        if found.kind == "product":
            self._doubtful[url] = any(one.fault == DOUBTFUL_PRICE for one in found.readings)
        return found

    def _tell(self, again: int, *, walked: bool) -> None:
        shop, status = self._job.shop, self._status
        methods = shop.methods
        if methods:
            taught = f", {methods['taught']} as taught" if shop.has_taught_price else ""
            status.log(
                f"{methods['template']} of {methods.total()} product pages were read by template"
                f"{taught}; pages read again with what the rest showed: {again}"
            )
        if walked and shop.has_taught_price and methods and not methods["taught"]:
            status.report.notes.append("no page has the price where it was taught any more")
        elif walked and (path := shop.misfit()):
            note = f"the template with the price at {path:.120} stopped fitting, and is relearned"
            status.report.notes.append(status.mask(note))
        # `add` says so of other sites, but `track` sends no request.
        clue = self._job.site.pages and not self._job.site.currency and settled("$", shop.clues)
        if clue and clue.source == GUESS:
            status.report.notes.append(
                f"the currency {clue.currency} is {GUESS}. To confirm or correct it, set "
                "`currency` in the site file"
            )
        if count := len(shop.misleading_cards):
            note = f"{count:,} cards give no price until their pages agree with them"
            status.report.notes.append(note)
