"""Where a shop's pages show their price, as its confident pages and its user have shown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from pricelake.core.template import Template, TextPath, Votes
from pricelake.spiders.extraction.candidates import BUY_BOX, Candidate, Candidates
from pricelake.spiders.extraction.class_names import describe

MIN_PAGES = 3
"""So many confident pages must agree on a template before it reads a page alone."""
MAX_TEMPLATES = 60
_ODDS_PER_PAGE, _MOST_ODDS = 4, 200
"""How much each confident page raises the odds of the amount at its price's path."""


@dataclass
class Templates:
    learned: dict[Template, Votes] = field(default_factory=dict)
    """The one that was seen last comes last."""
    taught: list[Template] = field(default_factory=list)
    texts: list[TextPath] = field(default_factory=list)
    """What a user taught of prices, and of names and SKUs. The newest comes first."""

    def vote(self, template: Template, confidence: float) -> None:
        """Count a confident page. Templates that took another of its amounts lose half."""
        for other, votes in list(self.learned.items()):
            if _contradicts(template, other):
                self.learned[other] = Votes(votes.pages // 2, votes.confidence)
        pages, mean = self.learned.pop(template, Votes(0, 0))
        self.learned[template] = Votes(pages + 1, (pages * mean + confidence) / (pages + 1))
        if len(self.learned) > MAX_TEMPLATES:
            del self.learned[
                min(self.learned, key=lambda one: min(self.learned[one].pages, MIN_PAGES))
            ]

    def fit(self, found: Candidates) -> tuple[Template, Candidate] | None:
        """The learned template whose buy box is this page's in every amount, and the price."""
        heading = _heading(found)
        known = [t for t, votes in self.learned.items() if votes.pages >= MIN_PAGES]
        known = [one for one in known if one.heading == heading]
        if not known or not (price := found.read_to({one.price for one in known})):
            return None
        others = _others(found, price)
        fitting = (one for one in known if (one.price, one.others) == (price.path, others))
        return next(((one, price) for one in fitting), None)

    def odds(self, found: Candidates) -> dict[Decimal, tuple[float, float]]:
        """By what factor confident pages favour an amount, and how confident those were."""
        favoured: dict[Decimal, tuple[float, float]] = {}
        heading = _heading(found)
        for price in found.prices:
            voters = {
                one: votes
                for one, votes in self.learned.items()
                if (one.heading, one.price) == (heading, price.path) and votes.pages
            }
            known = {pair for one in voters for pair in one.others}
            if voters and not any(_is_news(price, one, known) for one in _box(found, price)):
                pages = sum(votes.pages for votes in voters.values())
                mean = sum(votes.pages * votes.confidence for votes in voters.values()) / pages
                odds = min(1 + _ODDS_PER_PAGE * pages, _MOST_ODDS), mean
                favoured[price.amount] = max(odds, favoured.get(price.amount, odds))
        return favoured

    def taught_fit(self, found: Candidates) -> tuple[Template, Candidate] | None:
        """The newest taught template whose price is on this page with no new rival beside it."""
        for template in self.taught:
            if template.heading == _heading(found) and (price := at_path(found, template.price)):
                alike = [one for one in self.taught if one.price == template.price]
                known = {
                    (path, side) for one in alike for path, _ in one.others for side in (-1, 1)
                }
                known -= {
                    (path, side) for path, same in template.others if not same for side in (-1, 1)
                }
                if not any(_is_news(price, one, known) for one in _box(found, price)):
                    return template, price
        return None

    def ruled_out(self, found: Candidates) -> set[str]:
        """The paths of the amounts that a user passed over.

        A higher one may be the regular price, which is the price on a page with no sale.
        """
        paths = {one.path for one in found.prices}
        return {
            path
            for template in self.taught
            for path, side in template.others
            if side < 0 or (side and template.price in paths)
        } - {template.price for template in self.taught}


def template_of(
    found: Candidates,
    price: Candidate,
    list_price: Candidate | None,
    rivals: Iterable[Candidate] = (),
) -> Template:
    """This page's template. It also holds the `rivals`, wherever those stand."""
    more = {(one.path, _side(one, price)) for one in rivals if one is not price}
    others = tuple(sorted({*_others(found, price), *more}))
    return Template(_heading(found), price.path, list_price.path if list_price else None, others)


def at_path(found: Candidates, path: str | None) -> Candidate | None:
    if path is None:
        return None
    read = next((one for one in found.shown if one.path == path), None) or found.read_to({path})
    return read or next((one for one in found.prices if one.path == path), None)


def _heading(found: Candidates) -> str:
    return describe(found.layout.heading) if found.layout.heading else ""


def _box(found: Candidates, price: Candidate) -> Iterator[Candidate]:
    """The page's other own amounts from the heading to just past the price, and its markup's."""
    if price.shown:
        found.read_past(price.shown.steps + BUY_BOX)
    else:
        found.read_to()
    last = price.shown.steps + BUY_BOX if price.shown else 10 * BUY_BOX
    near = (one for one in found.shown if one.shown and one.shown.steps <= last and not one.foreign)
    return (one for one in (*found.marked, *near) if one is not price)


def _others(found: Candidates, price: Candidate) -> tuple[tuple[str, int], ...]:
    return tuple(sorted((one.path, _side(one, price)) for one in _box(found, price)))


def _side(one: Candidate, price: Candidate) -> int:
    return (one.amount > price.amount) - (one.amount < price.amount)


def _is_news(price: Candidate, one: Candidate, known: set[tuple[str, int]]) -> bool:
    """Whether an amount that no earlier page had may have taken the price's place.

    That is markup which no longer agrees, two amounts that changed places, or a sale.
    """
    side = _side(one, price)
    if one.role or not side or (one.path, side) in known:
        return False
    if not (one.shown and price.shown) or (one.path, -side) in known:
        return True
    is_beside = abs(one.shown.line - price.shown.line) <= 2
    return is_beside and price.amount / 5 < one.amount < price.amount


def _contradicts(new: Template, old: Template) -> bool:
    """Whether each passes over the amount that the other takes."""

    def passes_over(one: Template, path: str) -> bool:
        return any(side and other == path for other, side in one.others)

    return passes_over(new, old.price) and passes_over(old, new.price)
