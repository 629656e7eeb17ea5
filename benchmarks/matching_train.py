"""Train the matching model and write its JSON: `python -m benchmarks.matching_train`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import lightgbm
import numpy as np

from benchmarks.matching_data import WHOLE, Catalogues, web_shops, whole
from pricelake.transforms.matching.blocking import candidates
from pricelake.transforms.matching.features import Features, features
from pricelake.transforms.matching.model import FILE, Model, Tree, leaders, log_odds, overlap_odds
from pricelake.transforms.matching.titles import Array, Titles

TREES = 120
SETTINGS = {
    "objective": "binary",
    "num_leaves": 12,
    "learning_rate": 0.09,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.5,
    "lambda_l2": 10,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "verbose": -1,
}
OFFSETS = np.arange(-3, 3, 0.25)
RISING = ("trigrams", "words", "likeness", "token_set", "ratio", "price_ratio")


@dataclass
class Example:
    source: str
    titles: Titles
    left: Array
    right: Array
    seen: Features
    true: Array


def examples() -> list[Example]:
    found = []
    for source, catalogues in _catalogues(Random(1)):
        titles = Titles(catalogues.titles())
        left, right = candidates(titles, np.arange(len(titles)))
        if len(left):
            seen = _stacked([run for _, run in features(titles, left, right)])
            products = np.array(catalogues.products)
            found.append(
                Example(source, titles, left, right, seen, products[left] == products[right])
            )
    return found


def train(examples: list[Example]) -> Model:
    """The offset sets the threshold. It is chosen on sources that the trees have not seen."""
    sources = sorted({example.source for example in examples})
    curves = []
    for source in sources:
        trees = _trees([e for e in examples if e.source != source])
        unseen = [e for e in examples if e.source == source and len(e.titles) > 200]
        curves.append(np.mean([_merit_by_offset(trees, e) for e in unseen], axis=0))
    offset = float(OFFSETS[np.mean(curves, axis=0).argmax()])
    return {"trained_on": sources, "offset": offset} | _trees(examples)


def _trees(examples: list[Example]) -> Model:
    seen = _stacked([example.seen for example in examples])
    rows = lightgbm.Dataset(
        np.column_stack(list(seen.values())), np.concatenate([e.true for e in examples])
    )
    signs = {"monotone_constraints": [_sign(name) for name in seen]}
    trees = lightgbm.train(SETTINGS | signs, rows, TREES).dump_model()["tree_info"]
    return {"trees": [_tree(tree["tree_structure"], list(seen)) for tree in trees]}


def _merit_by_offset(trees: Model, example: Example) -> Array:
    """F0.5, which favours precision: a wrong match shows a wrong price, and a missed one none."""
    pairs = (example.titles, example.left, example.right, log_odds(trees, example.seen))
    odds = pairs[3] + overlap_odds(*pairs, np.ones(len(example.titles), bool))
    matched = leaders(*pairs) & (odds + OFFSETS[:, None] >= 0)
    right = (matched & example.true).sum(axis=1)
    return 1.25 * right / (matched.sum(axis=1) + 0.25 * example.true.sum())


def _catalogues(dice: Random) -> Iterator[tuple[str, Catalogues]]:
    """Each source whole, thinned and tiny, as users' shops overlap more or less."""
    sources = [(name, whole(name)) for name in WHOLE] + [("wdc", c) for c in web_shops(dice)]
    for source, catalogues in sources:
        if source != "wdc":
            yield source, catalogues
            yield source, catalogues.thinned(dice, 0.5, 0.7)
        yield source, catalogues.thinned(dice, 0.75, 0.75)
        for size in (4, 6, 10, 20, 40, 40):
            yield source, catalogues.corner(dice, size)


def _sign(feature: str) -> int:
    """More agreement may never lower a score, which carries better to other catalogues."""
    if "unmatched" in feature:
        return -1
    return int(feature in RISING or "_lead" in feature or feature.startswith("words_"))


def _stacked(parts: list[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _tree(node: dict[str, Any], names: list[str]) -> Tree:
    if "leaf_value" in node:
        return round(float(node["leaf_value"]), 4)
    return {
        "feature": names[node["split_feature"]],
        "up_to": round(min(node["threshold"], 1e9), 5),
        "unknown": "low" if node["default_left"] else "high",
        "low": _tree(node["left_child"], names),
        "high": _tree(node["right_child"], names),
    }


def save(model: Model) -> None:
    """A tree a line."""
    head = json.dumps(model | {"trees": []}).removesuffix("]}")
    trees = ",\n".join(map(json.dumps, model["trees"]))
    FILE.write_text(f"{head}\n{trees}\n]}}\n")


if __name__ == "__main__":
    save(train(examples()))
