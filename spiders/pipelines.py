"""Writes a crawl's batch."""

import time
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from pricelake.lake import running_crawls
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.spiders.items import Fetch, OffersItem
from pricelake.spiders.job import Job
from pricelake.spiders.second_readings import SecondReadings
from pricelake.spiders.signals import fetch_logged
from pricelake.spiders.status import Coverage, CrawlStatus

CHECKPOINT_SECONDS = (3, 300)
"""Between these, a quarter of the time so far: little is lost, and the files stay few."""
PROGRESS_SECONDS = 3


class BatchPipeline:
    def __init__(self, job: Job, status: CrawlStatus) -> None:
        self._lake = Home(job.home).lake
        self._writer = BatchWriter(self._lake, job.site, job.batch_id)
        self._status, self._has_session = status, job.site.has_session
        self._options = job.request_options
        if job.site.spider:
            self._writer.counts["own_spider"] = 1
        self._began = self._saved = self._told = time.monotonic()
        self._second_readings = SecondReadings(job, status, self._writer)
        status.signals.connect(self._log_fetch, fetch_logged)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = crawler.settings["JOB"]
        if not (job and job.batch_id):
            raise NotConfigured
        return cls(job, CrawlStatus.of(crawler))

    def process_item(self, item: OffersItem) -> OffersItem:
        reply, at = item.reply, item.observed_at
        if reply and not reply.id:
            reply.id = self._writer.store_reply(item.url, at, reply.content_type, reply.body)
        for reading in item.readings:
            self._writer.observe(reading, at, item.url, reply.id if reply else None)
        self._second_readings.stored(item)
        self._checkpoint()
        return item

    def close_spider(self) -> None:
        """Commit the batch, also that of a crawl that failed. One cut short is left to resume."""
        status, report = self._status, self._status.report
        if status.crash or not (status.coverage or status.stopped):
            status.fail("it was stopped before its end, so its batch does not count")
            return
        coverage = status.coverage or Coverage()
        with status.catching():
            self._second_readings.conclude(walked=coverage.walked)
            status.counts.update(requests=report.requests, walks=int(coverage.walked))
            self._writer.counts.update(status.counts)
            if self._has_session:
                self._writer.counts["sessions"] = 1
            self._writer.commit(
                kind="crawl",
                scope="site",
                whole=coverage.whole,
                complete=coverage.exhaustive and not (status.gaps or status.stopped),
                blocked=report.blocked,
                error=report.error,
                notes=report.notes,
                url_rules_version=status.url_rules_version,
                request_digest=self._options.digest,
                had_headers=bool(self._options.headers or self._options.cookies),
            )

    def _log_fetch(self, fetch: Fetch) -> None:
        self._writer.fetched(**vars(fetch))
        self._checkpoint()
        if time.monotonic() - self._told >= PROGRESS_SECONDS:
            self._told = time.monotonic()
            progress, digest = str(self._status.report), self._options.digest
            running_crawls.record(self._lake, self._writer.batch_id, progress, digest)

    def _checkpoint(self) -> None:
        """Store the answers so far, for a later crawl to resume from."""
        now, (least, most) = time.monotonic(), CHECKPOINT_SECONDS
        is_due = now - self._saved >= min(max((now - self._began) / 4, least), most)
        if is_due and not self._has_session:  # A crawl with a session cannot resume.
            self._saved = now
            self._writer.flush("replies")
            self._writer.flush("fetches")
