"""During a crawl: the URLs that rules have spared, and which of them to fetch after all.

A rule hides the evidence against it. So each crawl ends by fetching a few spared URLs, and if
one shows another page, all that its rule spared.
"""

import random
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from pricelake.core import urls
from pricelake.core.offer import Reading
from pricelake.core.url_rules import Rule, joining, page_key
from pricelake.lake.schema import Outcome
from pricelake.lake.url_rules import Rulebook
from pricelake.spiders.urls.rules import content

SHARE_CHECKED = 0.02
MAX_CHECKS = 3
"""For each rule; and as many again for URLs whose cards disagree."""
MAX_DEAD = 3
_SAMPLE = 2_000
_DEAD = ("gone", "failed", "forbidden")

_TABLES = """
CREATE TABLE met (url TEXT UNIQUE, key, asked, shows, price, suspect);
CREATE INDEX by_key ON met (key);
-- Each spared URL, beside the one that stands for it.
CREATE VIEW spared AS
SELECT first, url, suspect FROM (
    SELECT *, first_value(url) OVER (PARTITION BY key ORDER BY shows IS NULL, rowid) AS first
    FROM met WHERE shows IS NOT 'dead'
) WHERE url != first AND asked IS NULL;
"""

Wanted = tuple[str, str]
"""A URL, and a key for it that no fetched page has."""


class SpotChecks:
    def __init__(self, book: Rulebook, note: Callable[[str], None]) -> None:
        self._rules, self._unpinned = book.in_force, book.that_are("active")
        self._note = note
        self._db = sqlite3.connect("")  # A temporary file, which goes when the process does.
        self._db.executescript(_TABLES)
        self._sampled = False
        self._asked_again: set[str] = set()
        self._wrong: set[Rule] = set()

    def meet(self, url: str) -> None:
        if self._rules:
            row = url, page_key(self._rules, url)
            self._db.execute("INSERT OR IGNORE INTO met (url, key) VALUES (?, ?)", row)

    def visited(
        self, url: str, outcome: Outcome, detail: str | None, readings: Sequence[Reading]
    ) -> None:
        if not self._rules:
            return
        self.meet(url)
        offers = [reading.offer for reading in readings]
        shows = content.subject(offers) + content.terms(offers) if offers else None
        if outcome in (*_DEAD, "other"):
            shows = detail if outcome == "other" else "dead"
        self._db.execute("UPDATE met SET asked = 1, shows = ? WHERE url = ?", (shows, url))
        self._weigh_cards([reading for reading in readings if reading.kind == "card"])

    def due(self) -> list[Wanted]:
        """What to fetch now that nothing else is queued. Call it until it gives nothing."""
        wanted = [*self._stand_ins(), *self._rechecks(), *self._wrongly_spared()]
        if not (wanted or self._sampled):
            self._sampled = True
            wanted = [(url, f"check {url}") for url in self._sample()]
        self._db.executemany("UPDATE met SET asked = 1 WHERE url = ?", [w[:1] for w in wanted])
        return wanted

    def _weigh_cards(self, cards: Sequence[Reading]) -> None:
        """Cards for one page should agree on the price, and within a listing on the name."""
        names: dict[str, str | None] = {}
        for offer in (card.offer for card in cards):
            if url := urls.normalise(offer.url or ""):
                key = page_key(self._rules, url)
                is_renamed = names.setdefault(key, offer.name) != offer.name
                self._db.execute(
                    """UPDATE met SET price = ?1, suspect = suspect OR ?2
                           OR ?1 != (SELECT price FROM met WHERE key = ?3 AND price)
                       WHERE url = ?4""",
                    (offer.price and str(offer.price), is_renamed, key, url),
                )

    def _stand_ins(self) -> Iterator[Wanted]:
        """One dead URL does not make a page gone."""
        for (url,) in self._db.execute(
            """SELECT min(url) FILTER (WHERE asked IS NULL) AS untried FROM met GROUP BY key
               HAVING untried IS NOT NULL AND count(asked) BETWEEN 1 AND ?
                   AND count(asked) = total(shows = 'dead')""",
            (MAX_DEAD - 1,),
        ):
            yield url, f"check {url}"

    def _rechecks(self) -> Iterator[Wanted]:
        """A page may have changed meanwhile, so a rule is blamed only on a second fetch."""
        if self._wrong.issuperset(self._unpinned):
            return
        for first, other in self._db.execute(
            """SELECT a.url, b.url FROM met a JOIN met b USING (key)
               WHERE a.rowid < b.rowid AND a.shows != b.shows
                   AND 'dead' NOT IN (a.shows, b.shows)"""
        ).fetchall():
            blamed = set(joining(self._rules, first, other)).intersection(self._unpinned)
            if not blamed or blamed & self._wrong:
                continue
            if first not in self._asked_again:
                self._asked_again.add(first)
                yield first, f"again {first}"
                return
            self._wrong |= blamed
            for rule in blamed:
                self._note(f"the URL rule {rule.id} joined pages that differ, and was set aside")

    def _wrongly_spared(self) -> Iterator[Wanted]:
        if not self._wrong:
            return
        sound = [rule for rule in self._rules if rule not in self._wrong]
        asked = self._db.execute("SELECT url FROM met WHERE asked")
        taken = {page_key(sound, url) for (url,) in asked}
        for first, url, _ in self._db.execute("SELECT * FROM spared").fetchall():
            if (key := page_key(sound, url)) not in taken and key != page_key(sound, first):
                taken.add(key)
                yield url, f"check {url}"

    def _sample(self) -> Iterator[str]:
        query = "SELECT * FROM spared ORDER BY suspect IS NOT 1, random() LIMIT ?"
        suspects, by_rule = [], defaultdict(list)
        for first, url, suspect in self._db.execute(query, (_SAMPLE,)):
            rules = joining(self._rules, first, url)
            for rule in set(rules).intersection(self._unpinned):
                by_rule[rule].append((len(rules), random.random(), first, url))
                suspects += [(first, url)] if suspect else []
        chosen = {url for pair in suspects[:MAX_CHECKS] for url in pair}
        for pairs in by_rule.values():
            # Best are the pairs that differ in this rule's part alone.
            count = min(MAX_CHECKS, max(1, int(SHARE_CHECKED * len(pairs))))
            chosen.update(url for pair in sorted(pairs)[:count] for url in pair[2:])
        for url in sorted(chosen):
            if not self._db.execute("SELECT asked FROM met WHERE url = ?", (url,)).fetchone()[0]:
                yield url
