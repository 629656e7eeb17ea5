"""Where a shop's pages show their price, as its confident pages have shown."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from pricelake.core.template import Others, Template, Votes
from pricelake.spiders.extraction.candidates import Candidate, Candidates
from pricelake.spiders.extraction.class_names import describe
from pricelake.spiders.extraction.shown_prices import BUY_BOX

MIN_PAGES = 3
"""So many confident pages of one crawl must agree on a template before it reads a page alone."""
MAX_TEMPLATES = 60
_ODDS_PER_PAGE, _MOST_ODDS = 8, 200
"""How much each confident page raises the odds of the amount at its price's path."""
_STRAY = 20
"""A page is an accident if this many times as many contradict it."""


@dataclass
class Templates:
    learned: dict[Template, Votes] = field(default_factory=dict)
    """In this crawl. The one that was seen last comes last."""
    remembered: dict[Template, Votes] = field(default_factory=dict)
    """From earlier crawls. They settle doubt, but read no page alone, so none confirms itself."""

    def vote(self, template: Template, votes: Votes) -> None:
        if template not in self.learned:
            self._forget_rivals(template)
        self.learned[template] = _sum([self.learned.pop(template, Votes(0, 0)), votes])
        if len(self.learned) > MAX_TEMPLATES:
            weakest = min(self.learned, key=lambda one: min(self.learned[one].pages, MIN_PAGES))
            del self.learned[weakest]

    def remember(self, crawl: Iterable[tuple[Template, Votes]]) -> None:
        """Take in an earlier crawl's templates, the oldest crawl first."""
        theirs = Templates(dict(crawl))
        for template in theirs.learned:
            self._forget_rivals(template)
        for template, votes in theirs.learned.items():
            if not theirs._is_contested(template):
                self.remembered[template] = _sum(
                    [self.remembered.get(template, Votes(0, 0)), votes]
                )

    def fit(self, found: Candidates) -> tuple[Template, Candidate] | None:
        """The learned template whose buy box is this page's in every amount, and the price."""
        heading = heading_of(found)
        known = [one for one in self.learned if one.heading == heading]
        paths = {one.price for one in known if self.learned[one].pages >= MIN_PAGES}
        if not paths or not (price := found.read_to(paths)):
            return None
        seen = price.path, _others(found, price), sells(found)
        fitting = [one for one in known if (one.price, one.others, one.sells) == seen]
        if len(fitting) != 1 or self.learned[template := fitting[0]].pages < MIN_PAGES:
            return None
        return None if self._is_contested(template) else (template, price)

    def odds(self, found: Candidates) -> dict[Decimal, tuple[float, float]]:
        """By what factor confident pages favour an amount, and how confident those were."""
        favoured: dict[Decimal, tuple[float, float]] = {}
        for price in found.prices:
            voters = self._voters(found, price)
            known = {pair for one, _ in voters for pair in one.others}
            if voters and not any(is_news(price, one, known) for one in buy_box(found, price)):
                pages, mean = _sum([votes for _, votes in voters])
                odds = min(1 + _ODDS_PER_PAGE * pages, _MOST_ODDS), mean
                favoured[price.amount] = max(odds, favoured.get(price.amount, odds))
        return favoured

    def usual_prices(self, found: Candidates) -> list[Candidate]:
        """The amounts that stand where confident pages had their price."""
        return [one for one in found.prices if self._voters(found, one)]

    def passed_over(self, found: Candidates, amount: Candidate) -> bool:
        """Whether confident pages had an amount in this place, and took another of this page's."""
        if any(one.amount == amount.amount for one in self.usual_prices(found)):
            return False
        rivals = (price for price in found.prices if price.amount != amount.amount)
        templates = (one for price in rivals for one, _ in self._priced_at(found, price))
        return any(_passes_over(one, amount.path) for one in templates)

    def _voters(self, found: Candidates, price: Candidate) -> list[tuple[Template, Votes]]:
        return [pair for pair in self._priced_at(found, price) if not self._is_contested(pair[0])]

    def _priced_at(self, found: Candidates, price: Candidate) -> list[tuple[Template, Votes]]:
        return [
            (one, votes)
            for one, votes in (*self.learned.items(), *self.remembered.items())
            if one.price == price.path
            and one.heading == heading_of(found)
            and (sells(found) or not one.sells)
        ]

    def _is_contested(self, template: Template) -> bool:
        """After a redesign in mid-crawl, nothing tells which design a doubtful page has."""
        pages = self.learned.get(template, Votes(0, 0)).pages
        is_later = False
        for other, votes in self.learned.items():
            if _contradicts(template, other) and (is_later or votes.pages * _STRAY > pages):
                return True
            is_later |= other == template
        return False

    def _forget_rivals(self, template: Template) -> None:
        for rival in [one for one in self.remembered if _contradicts(template, one)]:
            del self.remembered[rival]


def template_of(found: Candidates, price: Candidate, list_price: Candidate | None) -> Template:
    others, before = _others(found, price), list_price.path if list_price else None
    return Template(heading_of(found), sells(found), price.path, before, others)


def at_path(found: Candidates, path: str | None) -> Candidate | None:
    if path is None:
        return None
    read = next((one for one in (*found.marked, *found.shown) if one.path == path), None)
    return read or found.read_to({path})


def heading_of(found: Candidates) -> str:
    return describe(found.layout.heading) if found.layout.heading else ""


def sells(found: Candidates) -> bool:
    return bool(len(found.markup) > 1 or found.tags.price or found.button or found.statement)


def buy_box(found: Candidates, price: Candidate) -> Iterator[Candidate]:
    """The page's other own amounts from the heading to just past the price, and its markup's."""
    last = price.shown.steps + BUY_BOX if price.shown else 10 * BUY_BOX
    found.read_past(last)
    near = (one for one in found.shown if one.shown and one.shown.steps <= last and not one.foreign)
    return (one for one in (*found.marked, *near) if one is not price)


def side(one: Candidate, price: Candidate) -> int:
    return (one.amount > price.amount) - (one.amount < price.amount)


def is_news(price: Candidate, one: Candidate, known: Container[tuple[str, int]]) -> bool:
    """Whether an amount that no earlier page had may have taken the price's place.

    That is markup which no longer agrees, two amounts that changed places, a further element
    like the price's own, or a sale.
    """
    if one.role or not (its := side(one, price)) or (one.path, its) in known:
        return False
    if not (one.shown and price.shown) or (one.path, -its) in known:
        return True
    is_twin = one.shown.path == price.shown.path
    is_beside = abs(one.shown.line - price.shown.line) <= BUY_BOX
    return is_beside and (is_twin or price.amount / 20 < one.amount < price.amount)


def _others(found: Candidates, price: Candidate) -> Others:
    return tuple(sorted((one.path, side(one, price)) for one in buy_box(found, price)))


def _sum(all_votes: list[Votes]) -> Votes:
    pages = sum(votes.pages for votes in all_votes)
    return Votes(pages, sum(votes.pages * votes.confidence for votes in all_votes) / pages)


def _contradicts(one: Template, other: Template) -> bool:
    """Whether each passes over the amount that the other takes."""
    return _passes_over(one, other.price) and _passes_over(other, one.price)


def _passes_over(template: Template, path: str) -> bool:
    return (path, -1) in template.others or (path, 1) in template.others
