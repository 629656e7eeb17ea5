"""Boosted trees that share one whole probability among a page's candidates and "none of them".

`python -m benchmarks.extraction_training` writes their file.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).with_name("rankers.npz")

Features = dict[str, float]
"""What is left out is 0."""


@dataclass(frozen=True, eq=False)
class Ranker:
    """Each tree is complete, so node n has the children 2n + 1 and 2n + 2."""

    names: NDArray[np.str_]
    feature: NDArray[np.intp]
    threshold: NDArray[np.float32]
    leaf: NDArray[np.float32]

    def probabilities(self, candidates: Sequence[Features]) -> list[float]:
        """What they leave of 1 is the probability that none is right."""
        if not candidates:
            return []
        return list(_probabilities(self, *(tuple(one.items()) for one in candidates)))

    def matrix(self, candidates: Sequence[Features]) -> NDArray[np.float32]:
        rows, columns = np.zeros((len(candidates), len(self.names)), np.float32), self._columns
        for row, features in zip(rows, candidates, strict=True):
            known = [name for name in features if name in columns]
            row[[columns[name] for name in known]] = [features[name] for name in known]
        return rows

    def scores(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        trees, nodes = self.feature.shape
        starts = np.arange(len(rows))[:, None] * rows.shape[1]
        first = np.arange(trees) * nodes
        node = np.zeros((len(rows), trees), np.intp)
        for _ in range(nodes.bit_length()):
            at = node + first
            node = (
                2 * node + 1 + (rows.take(starts + self.feature.take(at)) > self.threshold.take(at))
            )
        leaves = self.leaf.take(node - nodes + np.arange(trees) * (nodes + 1))
        return np.asarray(leaves.sum(axis=1))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names.tolist())}


@lru_cache(maxsize=64)  # The pages of one template mostly have the same features.
def _probabilities(ranker: Ranker, *candidates: tuple[tuple[str, float], ...]) -> list[float]:
    odds = np.exp(ranker.scores(ranker.matrix([dict(one) for one in candidates])).astype(float))
    return list((odds / (1 + odds.sum())).tolist())


@cache
def rankers() -> dict[str, Ranker]:
    """By the field that each chooses."""
    with np.load(FILE) as stored:
        parts: dict[str, dict[str, Any]] = {}
        for key in stored:
            field, part = key.split(".")
            parts.setdefault(field, {})[part] = stored[key]
    return {field: Ranker(**arrays) for field, arrays in parts.items()}


def save(trained: dict[str, Ranker]) -> None:
    parts = [part.name for part in fields(Ranker)]
    arrays = {f"{key}.{part}": getattr(one, part) for key, one in trained.items() for part in parts}
    np.savez_compressed(FILE, **arrays)
