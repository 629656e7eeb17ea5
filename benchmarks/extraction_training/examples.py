"""What each ranker learns from: a page's candidates, and which of them are right."""

from collections import Counter
from collections.abc import Sequence, Set
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from random import Random

from benchmarks.extraction_training import pages
from benchmarks.extraction_training.made_up import made_up
from benchmarks.extraction_training.pages import Page
from benchmarks.extraction_training.variations import candidates_of, variations
from pricelake.spiders.extraction.ranking.price_features import list_price_features, price_features
from pricelake.spiders.extraction.ranking.ranker import Features
from pricelake.spiders.extraction.ranking.stock_features import stock_candidates

MADE_UP = 15_000


@dataclass(frozen=True)
class Example:
    field: str
    candidates: list[Features]
    right: list[int]
    """0 for a wrong candidate. Right ones that give the same value have the same number."""
    source: str
    shop: str
    fold: int | None
    weight: float = 1


def all_examples() -> list[Example]:
    """A shop with many pages weighs more than one with a single page, but by less than that."""
    real = [*pages.shops(), *pages.zyte_pages()]
    labelled = {page.url for page in real}
    real += [page for page in pages.unlabelled_pages() if page.url not in labelled]
    sizes = Counter(page.shop for page in real)
    with ProcessPoolExecutor(2) as pool:
        found = [*pool.map(_from_real, real), *pool.map(_from_seed, range(MADE_UP), chunksize=100)]
    examples = (one for some in found for one in some)
    return [replace(one, weight=max(sizes[one.shop], 1) ** -0.5) for one in examples]


def _from_seed(seed: int) -> list[Example]:
    return _examples(made_up(seed))


def _from_real(page: Page) -> list[Example]:
    own = _examples(page)
    if page.prices is None:  # Where markup and the visible page agree, that is a label for free.
        found = candidates_of(page)
        shown = {one.amount for one in found.prices if one.shown and not (one.role or one.foreign)}
        agreed = {one.amount for one in found.marked if not one.role} & shown
        page = replace(page, prices=frozenset(agreed if len(agreed) == 1 else ()))
    varied = variations(page, Random(page.url))
    return own + [one for other in varied for one in _examples(other)]


def _examples(page: Page) -> list[Example]:
    if page.prices is None:
        return []
    found = candidates_of(page)
    rows, examples = price_features(found), []

    def add(
        field: str, candidates: list[Features], values: Sequence[object], labels: Set[object]
    ) -> None:
        if candidates:
            right = [values.index(one) + 1 if one in labels else 0 for one in values]
            examples.append(Example(field, candidates, right, page.source, page.shop, page.fold))

    add("price", rows, [one.amount for one in found.prices], page.prices)
    right = (one for one in found.prices if one.amount in page.prices)
    price = min(right, key=lambda one: (not one.shown, bool(one.foreign), one.amount), default=None)
    if price and page.list_prices is not None:
        higher = list_price_features(found, rows, price)
        amounts = [one.amount for one, _ in higher]
        add("list_price", [row for _, row in higher], amounts, page.list_prices)
    if page.stock is not None:
        listed = stock_candidates(found, price)
        add(
            "availability",
            [one.features for one in listed],
            [one.says for one in listed],
            page.stock,
        )
    return examples
