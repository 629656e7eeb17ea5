"""Scores the candidates of new offers.

A first model reads each pair alone. Its surest matches show each pair of shops' habits, with which
a second model reads the plausible pairs again. Then the candidates of each offer compete.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import expit

from pricelake.transforms.matching.arrays import Array, Features, stacked
from pricelake.transforms.matching.assignment import Assignment, Pairs, overlap, weigh
from pricelake.transforms.matching.clusters import DOUBTFUL, MATCH
from pricelake.transforms.matching.features import both, features, trigram_features
from pricelake.transforms.matching.habits import Habits
from pricelake.transforms.matching.titles import Titles
from pricelake.transforms.matching.trees import log_odds
from pricelake.transforms.matching.vetoes import conflict
from pricelake.transforms.matching.words import compare

Model = dict[str, Any]
FILE = Path(__file__).with_name("model.json")

_PLAUSIBLE = -5.0
"""The first model's log odds, under which a pair is dropped."""
_FAR_IN_TRIGRAMS, _FAR_IN_ODDS = 0.3, 5
_NO_LIKENESS = 0.3
"""What a lone candidate's lead is measured from."""
_SURE = 0.4
_KEPT = DOUBTFUL / 4
"""Labels may yet raise a score that is this low."""
_SAME_BARCODE = 6
_CHUNK = 20_000
_EVIDENCE = ("likeness", "code", "price_ratio")


def shipped() -> Model:
    return dict(json.loads(FILE.read_bytes()))


def pairs_of(titles: Titles, ids: pa.Table) -> Pairs:
    rows = (np.searchsorted(titles.offer_id, ids[name]) for name in ("offer_id", "other_id"))
    return Pairs(titles, *rows)


def score_pairs(candidates: Pairs, known: pa.Table, shops: pa.Table) -> pa.Table | None:
    """The likely pairs that have a new offer, with their scores and the evidence to show.

    `known` has the `score` of pairs from earlier builds, barcodes and decisions. `shops` has what
    `overlap` needs to know of each pair of shops, in their order.
    """
    model, titles, pairs = shipped(), candidates.titles, nearest(candidates)
    ids, new = titles.offer_id, titles.is_new
    if not len(pairs):
        return None
    parts = [(log_odds(model["alone"], seen), overall(seen)) for seen in read(pairs)]
    pairs, first, leads = shortlist(pairs, *map(np.concatenate, zip(*parts, strict=True)))
    if not len(pairs):
        return None
    assignment = Assignment(pairs)
    barred = vetoed(pairs, assignment, first)
    old, old_scores = pairs_of(titles, known), known["score"].to_numpy()
    taught = old_scores >= MATCH
    habits = learn(pairs, assignment, first, barred, old[taught], old_scores[taught])
    found = stacked(
        {"second": log_odds(model["in_context"], seen), "doubt": doubt(seen)}
        | {name: seen[name] for name in _EVIDENCE}
        for seen in read(pairs, habits, leads)
    )
    odds = blend(first, found.pop("second"), found.pop("doubt"))

    is_new, weights = new[pairs.left] | new[pairs.right], model["weights"]
    standing = assignment.standing(odds, barred)
    site, other, smaller, before = (column.to_numpy() for column in shops.columns)
    at = np.searchsorted(site.astype(np.int64) * titles.sites + other, pairs.shops())
    counts = is_new & ~barred & titles.is_home[pairs.left]
    prior = overlap(weights, pairs, standing, counts, smaller[at], before[at])
    # Barcodes label the pairs that have them, which are therefore scored as if they had none.
    blind = score = assignment.share(weigh(weights, standing) + prior, barred)
    coded, same = barcodes(pairs)
    if coded.any():
        barred |= coded & ~same
        standing = assignment.standing(odds + _SAME_BARCODE * same, barred)
        score = np.where(coded, blind, assignment.share(weigh(weights, standing) + prior, barred))
    found |= {"score": score, "blind_score": blind, "lead": standing["lead"], "odds": odds}
    kept = is_new & (np.maximum(score, blind) >= _KEPT)
    named = {"offer_id": ids[pairs.left[kept]], "other_id": ids[pairs.right[kept]]}
    return pa.table(named | {name: v[kept].astype(np.float32) for name, v in found.items()})


def nearest(pairs: Pairs) -> Pairs:
    """Blocking's pairs, but for those whose offers both have far closer ones."""
    if not len(pairs):
        return pairs
    runs = (pairs[start : start + _CHUNK] for start in range(0, len(pairs), _CHUNK))
    alike = stacked(trigram_features(run.titles, run.left, run.right) for run in runs)
    is_near = np.greater(Assignment(pairs).leads(alike["trigrams"]), -_FAR_IN_TRIGRAMS)
    # An offer that is not at home may have closer ones in another part.
    return pairs[(is_near & pairs.titles.is_home[[pairs.left, pairs.right]]).any(axis=0)]


def read(
    pairs: Pairs, habits: Habits | None = None, leads: Features | None = None
) -> Iterator[Features]:
    """The pairs' features, a run of pairs at a time."""
    for start in range(0, len(pairs), _CHUNK):
        run = pairs[start : start + _CHUNK]
        sides = compare(run.titles, run.left, run.right)
        alone = features(run.titles, run.left, run.right, sides)
        if habits and leads:
            alone |= habits.features(run, sides)
            alone |= {name: values[start : start + _CHUNK] for name, values in leads.items()}
        yield alone


def blend(first: Array, second: Array, doubts: Array) -> Array:
    return np.asarray(first / 3 + 2 * second / 3 - doubts, np.float32)


def doubt(seen: Features) -> Array:
    """Log odds against a pair that keep growing where the trees, for want of examples, level off.

    Prices may be over twice their usual ratio apart, which costs 3.7 at five times. Or each title
    may have a word that the other shop hardly ever leaves out.
    """
    apart = np.nan_to_num(seen["price_gap"] - np.log(2)).clip(0, 1.5)
    return np.asarray(4 * apart + 0.8 * (seen["top_surprise_min"] - 2).clip(0, 4), np.float32)


def overall(seen: Features) -> Array:
    return np.asarray(seen["likeness"] + seen["code"].clip(0, 8) / 24, np.float32)


def shortlist(pairs: Pairs, odds: Array, likeness: Array) -> tuple[Pairs, Array, Features]:
    """The plausible pairs, their odds, and how much more alike each is than its best rival."""
    assignment = Assignment(pairs)
    leads = both(*({"lead": one} for one in assignment.leads(likeness, _NO_LIKENESS)))
    kept = (odds > _PLAUSIBLE) & (np.maximum(*assignment.leads(odds)) > -_FAR_IN_ODDS)
    kept |= leads["lead_min"] > 0
    # Groceries are often likest to a sibling, so there a lead would mislead.
    leads = {name: np.where(assignment.is_packed, np.nan, v)[kept] for name, v in leads.items()}
    return pairs[kept], odds[kept], leads


def learn(
    pairs: Pairs, assignment: Assignment, odds: Array, barred: Array, old: Pairs, scores: Array
) -> Habits:
    """From the known matches, and from those that the first model is surest of."""
    coded, same = barcodes(pairs)
    chance = expit(assignment.standing(odds + 1, barred | coded & ~same)["odds"])
    sure = (chance > _SURE) & ~barred & (same | ~coded)
    sides = np.r_[old.left, pairs.left[sure]], np.r_[old.right, pairs.right[sure]]
    return Habits(Pairs(pairs.titles, *sides), np.r_[scores, chance[sure]])


def barcodes(pairs: Pairs) -> tuple[Array, Array]:
    """Whether both offers have a barcode, and whether it is the same."""
    one, other = pairs.titles.gtin[pairs.left], pairs.titles.gtin[pairs.right]
    return (one > 0) & (other > 0), (one > 0) & (one == other)


def vetoed(pairs: Pairs, assignment: Assignment, odds: Array) -> Array:
    """Whether a pair's titles conflict. Only pairs that can hinder a rival are worth the asking."""
    found = np.zeros(len(pairs), bool)
    near = np.flatnonzero((odds > -3) & assignment.contested(odds))
    for start in range(0, len(near), _CHUNK):
        run = pairs[at := near[start : start + _CHUNK]]
        traits = run.titles.traits(np.r_[run.left, run.right])
        sides = (map(traits.__getitem__, side.tolist()) for side in (run.left, run.right))
        found[at] = list(map(bool, map(conflict, *sides)))
    return found
