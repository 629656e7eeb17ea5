"""Train the matching model and write its JSON: `python -m benchmarks.matching_train`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import lightgbm
import numpy as np
from scipy.optimize import minimize_scalar

from benchmarks.matching_data import GROCERIES, WHOLE, Catalogues, labelled_pairs, web_shops, whole
from pricelake.transforms.matching import model
from pricelake.transforms.matching.arrays import Array, Features, stacked
from pricelake.transforms.matching.assignment import Assignment, Pairs, overlap, weigh
from pricelake.transforms.matching.calibration import fit
from pricelake.transforms.matching.trees import Tree, log_odds

TREES = {"alone": 100, "in_context": 160}
SETTINGS = {
    "objective": "binary",
    "num_leaves": 8,
    "learning_rate": 0.13,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.3,
    "lambda_l2": 10,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
SMALL_SOURCES = ("abt_buy", "pl_leclerc_frisco")
_CORNERS = (2, 3, 4, 6, 10, 20, 40) * 8
_AGAINST = ("unmatched", "surprise", "price_gap")
_FOR = ("trigrams", "words", "likeness", "covered", "shared", "brand", "rarest_code", "lead")


@dataclass
class Example:
    source: str
    weight: float
    pairs: Pairs
    true: Array
    seen: Features
    is_whole: bool = True
    """Whether all of its candidates are labelled, and not just some pairs."""
    odds: Any = None
    barred: Any = None


def examples() -> list[Example]:
    found = [example(*catalogues) for catalogues in _catalogues(Random(1))]
    for catalogues, rows, true in labelled_pairs():
        pairs = Pairs(catalogues.part()[0].titles, *np.transpose(rows))
        seen = stacked(model.read(pairs))
        found.append(Example("wdc", 0.5, pairs, np.array(true), seen, is_whole=False))
    return [one for one in found if one]


def example(source: str, weight: float, catalogues: Catalogues) -> Example | None:
    if not (catalogues.a and catalogues.b):
        return None
    pairs = model.nearest(catalogues.part()[0])
    if not len(pairs):
        return None
    products = np.array(catalogues.products)
    true, seen = products[pairs.left] == products[pairs.right], stacked(model.read(pairs))
    weight *= 1.5 if source in SMALL_SOURCES else 1
    return Example(source, weight, pairs, true, seen)


def train(examples: list[Example]) -> model.Model:
    """Each stage learns from what the one before makes of sources that it has not seen."""
    first = _left_out(examples, "alone")
    again = [_in_context(example, odds) for example, odds in zip(examples, first, strict=True)]
    again = [example for example in again if example]
    for example, odds in zip(again, _left_out(again, "in_context"), strict=True):
        example.odds = model.blend(example.odds, odds, model.doubt(example.seen))
    return {
        "trained_on": sorted({example.source for example in examples}),
        "weights": _weights(again),
        "alone": _trees(examples, "alone"),
        "in_context": _trees(again, "in_context"),
    }


def _left_out(examples: list[Example], stage: str) -> list[Array]:
    sources = {example.source for example in examples}
    trees = {s: _trees([e for e in examples if e.source != s], stage) for s in sources}
    return [log_odds(trees[example.source], example.seen) for example in examples]


def _in_context(example: Example, odds: Array) -> Example | None:
    pairs, odds, leads = model.shortlist(example.pairs, odds, model.overall(example.seen))
    kept = np.isin(example.pairs.keys(), pairs.keys())
    if not len(pairs) or not example.is_whole:
        return None
    assignment = Assignment(pairs)
    barred = model.vetoed(pairs, assignment, odds)
    habits = model.learn(pairs, assignment, odds, barred, pairs[:0], np.empty(0))
    seen = stacked(model.read(pairs, habits, leads))
    return replace(
        example, pairs=pairs, true=example.true[kept], seen=seen, odds=odds, barred=barred
    )


def _weights(examples: list[Example]) -> dict[str, float]:
    """The overlap depends on the weights, and they on it."""
    standings = [Assignment(e.pairs).standing(e.odds, e.barred) for e in examples]
    weights = {"base": -1.0, "odds": 0.7, "lead": 1.0, "larger_lead": 0.5, "packed": 0}
    true = np.concatenate([e.true for e in examples])
    weight = np.concatenate([e.weight * ~e.barred for e in examples])
    values = stacked(standings) | {"base": np.ones(len(true))}
    rows = np.column_stack([values[name] for name in weights])
    for _ in range(3):
        priors = [
            overlap(weights, e.pairs, standing, ~e.barred, *_sizes(e.pairs))
            for e, standing in zip(examples, standings, strict=True)
        ]
        found = fit(rows, true, weight, np.concatenate(priors), 1)
        weights = dict(zip(weights, found.tolist(), strict=True))
    parts = [
        (Assignment(e.pairs), weigh(weights, standing) + prior, e.barred)
        for e, standing, prior in zip(examples, standings, priors, strict=True)
    ]

    def loss(shift: float) -> float:
        chance = np.concatenate([one.share(odds + shift, barred) for one, odds, barred in parts])
        return float(-weight @ np.log(np.where(true, chance, 1 - chance).clip(1e-6)))

    # Sharing with rivals lowers every probability a little, which the base makes up for.
    weights["base"] += minimize_scalar(loss, bounds=(-1, 1), options={"xatol": 0.01}).x
    return {name: round(float(value), 3) for name, value in weights.items()}


def _sizes(pairs: Pairs) -> tuple[Array, Array]:
    """That of the smaller shop, and of the pairs of earlier builds."""
    return np.bincount(pairs.titles.site).min(keepdims=True), np.zeros(1)


def _trees(examples: list[Example], stage: str) -> list[Tree]:
    seen = stacked([example.seen for example in examples])
    del seen["price_ratio"]  # It is only shown. What counts is how far it is from the usual one.
    true = np.concatenate([e.true for e in examples])
    weight = np.concatenate([np.full(len(e.true), e.weight) for e in examples])
    # One in five of the easy negatives stands for them all.
    easy = ~true & (seen["trigrams"] < 0.3)
    kept = ~easy | (np.arange(len(true)) % 5 == 0)
    rows = np.column_stack([values[kept] for values in seen.values()]).astype(np.float32)
    data = lightgbm.Dataset(rows, true[kept], weight=(weight * np.where(easy, 5, 1))[kept])
    signs = {"monotone_constraints": [_sign(name) for name in seen]}
    trees = lightgbm.train(SETTINGS | signs, data, TREES[stage]).dump_model()["tree_info"]
    return [_tree(tree["tree_structure"], list(seen)) for tree in trees]


def _catalogues(dice: Random) -> Iterator[tuple[str, float, Catalogues]]:
    """Each source, with a weight, in the ways that users' shops differ from it."""
    for source in WHOLE:
        both = whole(source)
        yield source, 1, both
        yield source, 0.3, both.thinned(dice, 0.5, 0.5)
        yield source, 0.3, both.thinned(dice, 0.25, 1)
        if source in GROCERIES:
            yield source, 1, both.abridged(dice).with_makers(dice)
            yield source, 0.7, (plain := both.without_sizes())
            for size in _CORNERS:
                yield source, 1, plain.corner(dice, size)
        if source != "amazon_google":  # Which lists many products twice.
            yield source, 0.5, both.copied(dice).thinned(dice, 0.75, 0.75)
        for size in _CORNERS:
            yield source, 1, both.corner(dice, size)
        for size in (5, 10, 20, 40) * 3:
            yield source, 1, both.unrelated(dice, size)
    for both in web_shops(dice):
        yield "wdc", 0.6, both.thinned(dice, 0.7, 0.7)
        for size in _CORNERS[::2]:
            yield "wdc", 1, both.corner(dice, size)


def _sign(feature: str) -> int:
    """More agreement may never lower a score, which carries better to other catalogues."""
    if any(part in feature for part in _AGAINST):
        return -1
    is_for = any(part in feature for part in _FOR) or feature.endswith("ratio") or feature == "code"
    return int(is_for and not feature.startswith(("numbers_covered", "code_ratio")))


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


def save(trained: model.Model) -> None:
    """A tree a line."""
    text = json.dumps(trained)
    for tree in dict.fromkeys(json.dumps(tree) for stage in TREES for tree in trained[stage]):
        text = text.replace(tree, f"\n{tree}", 1)
    model.FILE.write_text(text + "\n")


if __name__ == "__main__":
    save(train(examples()))
