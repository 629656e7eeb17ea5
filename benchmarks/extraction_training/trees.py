"""Fits a ranker with LightGBM, and keeps only its trees."""

from collections import defaultdict
from typing import Any

import lightgbm
import numpy as np

from benchmarks.extraction_training.examples import Example
from pricelake.spiders.extraction.ranking.price_features import WORD
from pricelake.spiders.extraction.ranking.ranker import Ranker

TREES = {"price": 500, "list_price": 100, "availability": 100}
DEPTH = 6
SETTINGS = {
    "max_depth": DEPTH,
    "num_leaves": 32,
    "learning_rate": 0.1,
    "min_data_in_leaf": 40,
    "min_sum_hessian_in_leaf": 0.1,
    "feature_fraction": 0.2,
    "monotone_constraints_method": "intermediate",
    "lambda_l2": 1.5,
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
WEIGHTS = {"variation": 0.3, "made-up": 0.08}
"""Of a page from that source, against a real one."""
PRICED = 0.6
"""Added to each price's score, as the made-up pages lack a price far more often than real ones."""
MIN_SHOPS = 8
"""A word is a feature if so many real shops use it."""

_FOR = (
    *("in json-ld", "in microdata", "in opengraph", "in app-state", "times in markup", "itemprop"),
    *("times in scripts", "name fits", "signed", "is a net plus tax", "said sale", "said price"),
)
_AGAINST = (
    *("against", "struck", "said against", "marked against", "near against", "somewhere against"),
    *("another product's", "in the frame", "lines from the heading", "nearest", "named price"),
    *("text before", "text after", "line length", "has a slipped point", "is conditional"),
    *("twins", "after free", "under a subheading", "after a link", "has a labelled gross"),
)
_TRENDS = {"price": dict.fromkeys(_FOR, 1) | dict.fromkeys(_AGAINST, -1)}
"""What may only raise or only lower a score. That carries better to other shops."""


def train(examples: list[Example]) -> dict[str, Ranker]:
    return {field: fit(field, [one for one in examples if one.field == field]) for field in TREES}


def fit(field: str, examples: list[Example]) -> Ranker:
    """Maximises the probability that a page's right candidates have together.

    Where several values count as right, only the likeliest does. Otherwise they would learn to
    share the probability, and neither would be published.
    """
    names = _names(examples)
    empty = np.empty((0, 0), np.float32)
    layout = Ranker(np.array(names), empty.astype(np.intp), empty, empty)
    rows = np.concatenate([layout.matrix(one.candidates) for one in examples])
    number = np.concatenate([one.right for one in examples])
    page = np.repeat(np.arange(len(examples)), [len(one.right) for one in examples])
    weight = np.array([one.weight * WEIGHTS.get(one.source, 1) for one in examples])[page]

    value = np.unique(page * (number.max() + 1) + number, return_inverse=True)[1]

    def objective(scores: Any, _: object) -> tuple[Any, Any]:
        odds, most = np.exp(scores), np.zeros(len(examples))
        together = np.bincount(value, odds)[value] * (number > 0)
        np.maximum.at(most, page, together)
        right = (number > 0) & (together == most[page])
        probability = odds / (1 + np.bincount(page, odds))[page]
        wanted = odds * right / np.maximum(np.bincount(page, odds * right), 1e-300)[page]
        return weight * (probability - wanted), weight * probability * (1 - probability)

    trends = [_TRENDS.get(field, {}).get(name, 0) for name in names]
    settings = SETTINGS | {"objective": objective, "monotone_constraints": trends}
    model = lightgbm.train(settings, lightgbm.Dataset(rows), TREES[field]).dump_model()
    ranker = _complete([tree["tree_structure"] for tree in model["tree_info"]], names)
    ranker.leaf[0] += PRICED if field == "price" else 0
    return ranker


def _names(examples: list[Example]) -> list[str]:
    shops = defaultdict(set)
    for example in examples:
        shop = "" if example.source in WEIGHTS else example.shop
        for name in set().union(*example.candidates):
            shops[name].add(shop)
    return sorted(
        n for n, used in shops.items() if not n.startswith(WORD) or len(used) >= MIN_SHOPS
    )


def _complete(trees: list[dict[str, Any]], names: list[str]) -> Ranker:
    """A leaf above the last level is repeated below itself."""
    nodes = 2**DEPTH - 1
    feature = np.zeros((len(trees), nodes), np.intp)
    threshold = np.zeros((len(trees), nodes), np.float32)
    leaf = np.zeros((len(trees), nodes + 1), np.float32)

    def place(tree: int, at: int, node: dict[str, Any]) -> None:
        if at >= nodes:
            leaf[tree, at - nodes] = node["leaf_value"]
            return
        feature[tree, at], threshold[tree, at] = (
            node.get("split_feature", 0),
            node.get("threshold", 0),
        )
        place(tree, 2 * at + 1, node.get("left_child", node))
        place(tree, 2 * at + 2, node.get("right_child", node))

    for tree, root in enumerate(trees):
        place(tree, 0, root)
    used, feature = np.unique(feature, return_inverse=True)
    return Ranker(np.array(names)[used], feature, threshold, leaf)
