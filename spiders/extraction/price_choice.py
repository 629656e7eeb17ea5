"""Chooses a page's price: by a template where one fits, and otherwise by the ranker."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from pricelake.core import urls
from pricelake.core.template import AmountPath, Lesson, Template
from pricelake.spiders.extraction.amount_paths import PageAmounts
from pricelake.spiders.extraction.candidates import Candidate, Candidates
from pricelake.spiders.extraction.ranking.price_features import list_price_features, price_features
from pricelake.spiders.extraction.ranking.ranker import Features, rankers
from pricelake.spiders.extraction.templates import Templates, at_path, template_of

PUBLISH = 0.65
"""A price that is less likely than this is withheld, and so is one with a likely rival."""
_RIVAL = 0.25
CONFIDENT = 0.9
"""A page whose price is this likely votes for its template."""
TAUGHT = "taught"
_IN_THE_RUNNING, _NOT_RULED_OUT = 0.2, 0.03


@dataclass(frozen=True)
class PriceChoice:
    ranked: list[tuple[Candidate, float]]
    """Each amount's best showing, with the probability that it is the price. The best is first."""
    method: str = "ranker"
    """Or "template", "taught" or "selector"."""
    list_price: Candidate | None = None
    template: Template | None = None
    """The page's own, if it is confident."""
    excluded: dict[str, str] = field(default_factory=dict)
    """Why the amounts at some paths had no chance."""
    is_vetoed: bool = False
    """Whether the shop's other pages or a lesson speak against the best amount."""

    @property
    def best(self) -> Candidate | None:
        return self.ranked[0][0] if self.ranked else None

    @property
    def confidence(self) -> float:
        return min(self.ranked[0][1], 0.5 if self.is_vetoed else 1) if self.ranked else 0

    @property
    def priced(self) -> float:
        """The probability that the page has a price of its own."""
        return sum(probability for _, probability in self.ranked)

    @property
    def price(self) -> Candidate | None:
        has_rival = len(self.ranked) > 1 and self.ranked[1][1] > _RIVAL
        return self.best if self.confidence >= PUBLISH and not has_rival else None

    @property
    def is_doubtful(self) -> bool:
        """Neither an amount is likely enough, nor that there is no price."""
        return self.is_vetoed or not (self.price or 1 - self.priced >= PUBLISH)


def choose_price(
    found: Candidates, templates: Templates, lessons: Sequence[Lesson] = ()
) -> PriceChoice:
    if amount := found.selected.get("price"):
        same = [one for one in found.prices if one.amount == amount and not one.foreign]
        price = min(same, key=lambda one: not one.shown, default=Candidate(amount, "selector", ""))
        return PriceChoice([(price, 1)], "selector", _list_price(found, price))
    amounts = PageAmounts(found)
    prices, listed = _places(lessons, "price"), _places(lessons, "list_price")
    if (taught := amounts.price(prices)) and taught.path not in _other_variants(found):
        equal = (one for one in (taught, *found.shown) if one.amount == taught.amount)
        price = next((one for one in equal if one.shown and not one.foreign), taught)
        return PriceChoice([(price, 1)], TAUGHT, _list_price(found, price))
    ruled_out = amounts.ruled_out(prices, listed)
    if (fit := templates.fit(found)) and not (ruled_out or _other_variants(found)):
        template, price = fit
        before = _higher(at_path(found, template.list_price), price)
        confidence = templates.learned[template].confidence
        return PriceChoice([(price, confidence)], "template", before, template)
    return _by_ranker(found, templates, ruled_out, list(filter(None, map(amounts.at, prices))))


def _places(lessons: Sequence[Lesson], field: str) -> list[AmountPath]:
    places = (lesson.place for lesson in reversed(lessons) if lesson.field == field)
    return [place for place in places if isinstance(place, AmountPath)]


def _by_ranker(
    found: Candidates, templates: Templates, ruled_out: set[str], taught: list[Candidate]
) -> PriceChoice:
    """`taught` are the amounts at a lesson's place, on a page that differs from the lesson's."""
    rows = price_features(found)
    probabilities = rankers()["price"].probabilities(rows)
    excluded = dict.fromkeys(_other_variants(found), "another variant's")
    bids = (one for one in found.shown if one.shown and "bid" in one.shown.said)
    plain = {one.amount for one in found.shown if not (one.role or one.foreign)}
    excluded |= {one.path: "a bid" for one in bids if one.amount not in plain}
    barred = {one.amount for one in found.prices if one.path in excluded}
    chances: dict[Decimal, float] = defaultdict(float)
    best: dict[Decimal, tuple[tuple[bool, float], Candidate]] = {}
    for one, probability in zip(found.prices, probabilities, strict=True):
        if one.amount not in barred:
            chances[one.amount] += probability
            merit = bool(one.shown and not one.foreign), probability
            if one.amount not in best or merit > best[one.amount][0]:
                best[one.amount] = merit, one
    # A lesson against one amount is no reason to believe another that had no chance.
    passed = {amount for amount, (_, one) in best.items() if one.path in ruled_out}
    if any(p >= _IN_THE_RUNNING for amount, p in chances.items() if amount not in passed):
        chances = {amount: p for amount, p in chances.items() if amount not in passed}
        excluded |= dict.fromkeys(ruled_out, "not what was taught")
    # A confident page stands on its own evidence, or no redesign would ever be noticed.
    is_confident = any(_is_confident(found, best[one][1], p) for one, p in chances.items())
    favoured = {} if is_confident else templates.odds(found)
    odds = {amount: p * favoured.get(amount, (1, 0))[0] for amount, p in chances.items()}
    total, ranked = max(1 - sum(probabilities), 1e-6) + sum(odds.values()), []
    for amount, odd in odds.items():
        # Pages of one layout err together, so a template is no surer than those that made it.
        most = max(chances[amount], favoured[amount][1]) if amount in favoured else 1
        ranked.append((best[amount][1], min(odd / total, most)))
    choice = PriceChoice(sorted(ranked, key=lambda pair: -pair[1]), excluded=excluded)
    if not (price := choice.price):
        return choice
    if price.amount in passed:
        return replace(choice, is_vetoed=True)
    if not (is_confident or price.amount in favoured):
        # Only a style sheet may tell that the amount in the price's usual place is struck out.
        usual = {one.amount for one in (*taught, *templates.usual_prices(found))}
        may_be_old = any(one < price.amount and p >= _NOT_RULED_OUT for one, p in chances.items())
        if (price.amount in usual and may_be_old) or templates.passed_over(found, price):
            return replace(choice, is_vetoed=True)
    before = _list_price(found, price, rows)
    template = template_of(found, price, before) if is_confident else None
    return replace(choice, list_price=before, template=template)


def _is_confident(found: Candidates, price: Candidate, chance: float) -> bool:
    """Likely, or likely enough and both shown and stated in markup."""
    is_stated = any(one.amount == price.amount and not one.role for one in found.marked)
    return chance >= (PUBLISH if price.shown and is_stated else CONFIDENT)


def _list_price(
    found: Candidates, price: Candidate, rows: list[Features] | None = None
) -> Candidate | None:
    higher = list_price_features(found, rows or price_features(found), price)
    probabilities = rankers()["list_price"].probabilities([row for _, row in higher])
    chances: dict[Decimal, float] = defaultdict(float)
    for (one, _), probability in zip(higher, probabilities, strict=True):
        chances[one.amount] += probability
    likely = (one for one, _ in higher if chances[one.amount] > 0.5)
    return min(likely, key=lambda one: (bool(one.foreign), not one.role), default=None)


def _higher(one: Candidate | None, price: Candidate) -> Candidate | None:
    return one if one and one.amount > price.amount else None


def _other_variants(found: Candidates) -> set[str]:
    """Where the URL names a variant, the page may still show another until its scripts run."""
    if not (asked := urls.variant_query(found.page.url)):
        return set()
    for main, *others in found.markup.values():
        if main.price and urls.variant_query(main.url or "") == asked:
            theirs = {one.price for one in others} - {main.price}
            return {one.path for one in found.prices if one.amount in theirs}
    return set()
