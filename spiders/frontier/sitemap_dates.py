"""What a sitemap's dates say of the known products, and whether they have proved true.

Every change that a card or page shows tests its product's date. Dates never stand for a price:
once trusted, they only put off the re-read of a page whose card has just given one.
"""

import zlib
from collections.abc import Sequence
from random import Random

import numpy as np

from pricelake.core.offer import Reading
from pricelake.lake.batches import Manifest
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.frontier.cards import is_retitled, tells_price
from pricelake.spiders.frontier.change_rates import DAY_SECONDS, Flags, today
from pricelake.spiders.frontier.history.known_pages import History, KnownPage
from pricelake.spiders.status import CrawlStatus
from pricelake.spiders.urls.links import Link

MIN_TRUE = 20
"""So many changes in a row must have come with a new date."""
DISTRUST_DAYS = 90
SAMPLE_EVERY = 5
"""One re-read in so many is made on time, whatever its date says."""
MIN_SAMPLE = 10
"""Each crawl also reads so many of the pages that wait, however few have just fallen due."""
MAX_PERIODS = 3
"""No page goes unread for longer than so many times `refresh.details_days`."""
MAX_SHARE_NEWER = 0.5
_SLACK_DAYS = 1.5
"""A date may be only a day, in any time zone."""
_TRUE, _FALSE = "lastmod_true", "lastmod_false"


def have_proved_true(crawls: Sequence[Manifest]) -> bool:
    true = 0
    for crawl in reversed(crawls):
        if crawl.counts.get(_FALSE):
            is_long_ago = today() - crawl.observed_to.timestamp() / DAY_SECONDS > DISTRUST_DAYS
            return is_long_ago and true >= MIN_TRUE
        true += crawl.counts.get(_TRUE, 0)
    return true >= MIN_TRUE


class SitemapDates:
    def __init__(self, history: History, details_days: float) -> None:
        self._history, self._details_days = history, details_days
        self._was_trusted = have_proved_true(history.crawls)
        self._dates = np.full(len(history.items), np.nan)
        self._changed_after = np.full(len(history.items), np.nan)
        """For each item that has changed, when it was last seen as it had been."""
        self._put_off: dict[str, tuple[Link, int, float]] = {}
        """By key, a page that is due, its item, and when it was last read."""
        self._sampled = 0

    def listed(self, key: str, dated: float) -> None:
        if known := self._history.product(key):
            item = self._history.item(known)
            self._dates[item] = np.fmax(self._dates[item], dated)

    def saw_card(self, key: str, card: Reading) -> None:
        known = self._history.product(key)
        if known and known.offers == 1 and tells_price(card, known):
            self._compare(card, known)

    def saw_page(self, known: KnownPage, found: Extraction) -> None:
        """Take in a page that showed an offer, or that it is gone."""
        if known.offers != 1:
            return
        if len({one.offer for one in found.readings}) != 1:
            self._changed(known, known.fetched_at)
        elif not (page := found.readings[0]).fault:
            self._compare(page, known)
            currencies = {page.offer.currency, known.currency} - {None}
            if is_retitled(page, known) or (
                len(currencies) > 1 and not found.findings.unsure_signs
            ):
                self._changed(known, known.fetched_at)

    def newer(self) -> Flags:
        """The items that are said to have changed since they were last seen."""
        newer = (self._history.priced_at < self._dates) & (self._dates < today() + 1)
        # Many shops give every page the time at which the sitemap was made.
        are_few = newer.sum() <= MAX_SHARE_NEWER * np.count_nonzero(self._history.offers)
        return newer if are_few else self._history.no_flags()

    def put_off(self, link: Link, known: KnownPage) -> bool:
        """Whether a re-read may wait for the sitemaps. If so, `due` has the last word on it."""
        read_at = known.fetched_at or 0
        is_sample = zlib.crc32(f"{known.key} {read_at:.0f}".encode()) % SAMPLE_EVERY == 0
        is_overdue = today() - read_at >= MAX_PERIODS * self._details_days
        if may_wait := self._was_trusted and not (is_sample or is_overdue):
            self._put_off[link.key] = link, self._history.item(known), read_at
        return may_wait

    def due(self) -> list[Link]:
        """The pages that were put off, but for most that a trusted date shows to be unchanged."""
        is_trusted = bool(self._put_off) and not self._false().any()
        keys = [
            key
            for key, (_, item, read_at) in self._put_off.items()
            if not (is_trusted and self._dates[item] + _SLACK_DAYS < read_at)
        ]
        links = [self._put_off.pop(key)[0] for key in keys]
        size = min(MIN_SAMPLE - self._sampled, len(self._put_off))
        self._sampled += size
        sample = Random(int(today())).sample(sorted(self._put_off), size) if size else []
        return links + [self._put_off.pop(key)[0] for key in sample]

    def conclude(self, status: CrawlStatus) -> None:
        if true := np.count_nonzero(self.newer() & (self._changed_after > 0)):
            status.counts[_TRUE] = int(true)
        if len(false := np.flatnonzero(self._false())):
            status.counts[_FALSE] = len(false)
            if self._was_trusted:
                url = self._history.at(false[0]).url
                status.note(f"the sitemap's dates are no longer trusted: {url} changed, undated")

    def _false(self) -> Flags:
        false: Flags = self._dates + _SLACK_DAYS < self._changed_after
        return false

    def _compare(self, reading: Reading, known: KnownPage) -> None:
        offer = reading.offer
        if "price" not in reading.unread and offer.price != known.price:
            self._changed(known, known.priced_at)
        if known.availability and offer.availability not in (None, known.availability):
            self._changed(known, known.fetched_at)

    def _changed(self, known: KnownPage, after: float | None) -> None:
        item = self._history.item(known)
        self._changed_after[item] = np.fmax(self._changed_after[item], after or 0)
