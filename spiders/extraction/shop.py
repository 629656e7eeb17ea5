"""What is known of one shop while its pages are read: templates, lessons and currency clues."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from pricelake.core.offer import TAX_BASES
from pricelake.core.template import Learned, Lesson, Votes
from pricelake.spiders.extraction.currency_evidence import ADDRESS, RANKS, Clue, settled
from pricelake.spiders.extraction.misleading_cards import CardComparison
from pricelake.spiders.extraction.result import Extraction, Findings
from pricelake.spiders.extraction.templates import MIN_PAGES, Templates

Key = TypeVar("Key")


@dataclass
class Shop:
    lessons: Sequence[Lesson] = ()
    """The newest comes last."""
    templates: Templates = field(default_factory=Templates)
    clues: Counter[Clue] = field(default_factory=Counter)
    """How many pages gave each."""
    misleading_cards: set[str] = field(default_factory=set)
    unconfirmed_cards: set[str] = field(default_factory=set)
    """By URL, as in `Learned`."""
    methods: Counter[str] = field(default_factory=Counter)
    """On how many product pages each way of choosing a price was used."""
    counts: Counter[str] = field(default_factory=Counter)
    """For the manifest: priced pages and cards by what they say of tax, and misleading cards."""

    def __post_init__(self) -> None:
        self._earlier_clues = Counter[Clue]()
        self._unstored_clues = Counter[Clue]()
        self._last_walk = Learned()
        self._cards = CardComparison()

    @property
    def has_taught_price(self) -> bool:
        return any(lesson.field == "price" for lesson in self.lessons)

    def remember(self, learned: Learned, *, walked: bool) -> None:
        """Take in what an earlier crawl learned, the oldest crawl first."""
        self.templates.remember(learned.templates)
        self.misleading_cards = set(learned.misleading_cards)
        if walked:
            self._earlier_clues = _renewed(self._earlier_clues, _counted(learned.clues))
            self._last_walk = learned

    def recall_unstored(self, learned: Learned) -> None:
        """For a replay of the crawl that learned this."""
        self._unstored_clues = _counted(learned.unstored_clues)
        self.clues += self._unstored_clues
        self.unconfirmed_cards = set(learned.unconfirmed_cards)

    def learn(self, found: Extraction, *, is_stored: bool = False) -> None:
        findings = found.findings
        self.clues.update(findings.clues)
        if not (found.readings or is_stored):
            self._unstored_clues.update(findings.clues)
        if findings.template:
            self.templates.vote(findings.template, Votes(1, findings.confidence))
        if findings.method:
            self.methods[findings.method] += 1
        self._cards.add(findings)
        kind = "pages" if found.kind == "product" else "cards"
        for said in findings.includes_tax:
            self.counts[f"{kind}_{TAX_BASES[said]}"] += 1

    def conclude(self, *, walked: bool) -> Learned:
        """End the first readings. Earlier clues count only now, so that none hides a new one."""
        templates, clues = list(self.templates.learned.items()), _listed(self.clues)
        earlier, unconfirmed = self._earlier_clues, self.unconfirmed_cards
        self.clues = _renewed(earlier, self.clues) if walked else earlier | self.clues
        misleading = self._cards.misleading(self.misleading_cards, self.clues, walked=walked)
        self.misleading_cards = misleading | unconfirmed
        self.counts += Counter(misleading_cards=len(self.misleading_cards))
        unstored = _listed(self._unstored_clues)
        return Learned(
            templates, clues, unstored, sorted(self.misleading_cards), sorted(unconfirmed)
        )

    def misfit(self) -> str | None:
        """After a walk: the path of the price in the last one's main template, if it has gone."""
        if not (self._last_walk.templates and self.methods) or self.methods["taught"]:
            return None
        main, votes = max(self._last_walk.templates, key=lambda pair: pair[1].pages)
        paths = {(one.heading, one.price) for one in self.templates.learned}
        holds = main in self.templates.remembered and (main.heading, main.price) in paths
        return None if holds or votes.pages < MIN_PAGES else main.price

    def may_differ(self, findings: Findings) -> bool:
        """Whether a page that was read earlier may read otherwise with what is known now."""
        for sign, currency in findings.unsure_signs:
            now = settled(sign, self.clues)
            if (now and now.currency) != currency:
                return True
        shown = {card.url for card in findings.card_prices}
        if shown & self.misleading_cards != findings.misleading_cards:
            return True
        templates = self.templates
        return findings.is_unsure and bool(
            templates.learned or templates.remembered or self._last_walk.templates
        )


class FirstReadings(Generic[Key]):
    """Tells, once a shop has learned from all its pages, which of them to read again."""

    def __init__(self) -> None:
        self._keys: dict[Findings, list[Key]] = defaultdict(list)

    def add(self, key: Key, findings: Findings) -> None:
        open_to_doubt = Findings(
            is_unsure=findings.is_unsure,
            unsure_signs=findings.unsure_signs,
            card_prices=findings.card_prices,
            misleading_cards=findings.misleading_cards,
        )
        if open_to_doubt != Findings():
            self._keys[open_to_doubt].append(key)

    def outdated(self, shop: Shop) -> list[Key]:
        return [key for one, keys in self._keys.items() if shop.may_differ(one) for key in keys]


def may_replace(first_kind: str, second_kind: str) -> bool:
    """Other pages may show that a page is a product's, but never take its offers away."""
    return second_kind in (first_kind, "product")


def read_together(
    replies: Sequence[Key], read: Callable[[Key], Extraction], shop: Shop
) -> list[Extraction]:
    """Read replies as a crawl does: each in turn, then again those that later ones bear on."""
    first, found = FirstReadings[int](), []
    for index, reply in enumerate(replies):
        found.append(replace(read(reply), document=None))
        shop.learn(found[-1])
        first.add(index, found[-1].findings)
    shop.conclude(walked=False)
    for index in first.outdated(shop):
        again = replace(read(replies[index]), document=None)
        found[index] = again if may_replace(found[index].kind, again.kind) else found[index]
    return found


def _renewed(old: Counter[Clue], new: Counter[Clue]) -> Counter[Clue]:
    """A firm clue that is new ends the old ones to other currencies."""
    news = {one.currency for one in new if one not in old and RANKS[one.source] >= RANKS[ADDRESS]}
    return new | Counter({one: n for one, n in old.items() if not news or one.currency in news})


def _counted(clues: list[tuple[str, str, int]]) -> Counter[Clue]:
    return Counter({Clue(code, source): pages for code, source, pages in clues if source in RANKS})


def _listed(clues: Counter[Clue]) -> list[tuple[str, str, int]]:
    return sorted((clue.currency, clue.source, pages) for clue, pages in clues.items())
