"""Reads each real page with rankers that have not seen its shop."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pricelake
from benchmarks.extraction_training import pages
from benchmarks.extraction_training.examples import Example
from benchmarks.extraction_training.pages import FOLDS, Page
from benchmarks.extraction_training.trees import train
from pricelake import Offer
from pricelake.spiders.extraction.ranking.ranker import Ranker, rankers

Answer = tuple[Page, Offer]


def fold_rankers(examples: list[Example]) -> list[dict[str, Ranker]]:
    with ProcessPoolExecutor(2, initializer=partial(_EXAMPLES.extend, examples)) as pool:
        return list(pool.map(_without, range(FOLDS)))


def answers(by_fold: list[dict[str, Ranker]]) -> list[Answer]:
    """A shop's pages are read together, but Zyte's one by one, as its benchmark reads them."""
    groups = defaultdict(list)
    for page in pages.shops():
        groups[page.shop].append(page)
    shipped, answers = dict(rankers()), []
    for group in (*groups.values(), *([page] for page in pages.zyte_pages())):
        rankers().update(by_fold[group[0].fold])
        found = pricelake.extract_shop([(page.body, page.url) for page in group], generic=True)
        answers += zip(group, (offers[0] if offers else Offer() for offers in found), strict=True)
    rankers().update(shipped)
    return answers


def verdict(page: Page, offer: Offer) -> str:
    """A price with no currency is never published, so it counts as none."""
    if not (offer.price and offer.currency):
        return "missed" if page.prices else "right"
    is_right = offer.price in page.prices and page.currency in (None, offer.currency)
    return "right" if is_right else "wrong"


_EXAMPLES: list[Example] = []


def _without(fold: int) -> dict[str, Ranker]:
    return train([one for one in _EXAMPLES if one.fold != fold])
