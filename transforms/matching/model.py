"""The model: boosted trees kept as JSON, and its calibration to each pair of sites."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import expit, logit

from pricelake.transforms.matching.blocking import candidates
from pricelake.transforms.matching.clusters import DOUBTFUL
from pricelake.transforms.matching.features import Features, features, leads
from pricelake.transforms.matching.titles import Array, Titles

Model = dict[str, Any]
Tree = float | dict[str, Any]
FILE = Path(__file__).with_name("model.json")

_EVIDENCE = ("likeness", "code", "price_ratio", "overall_lead_min")
_PLAUSIBLE = 0.1
_PRIOR_OFFERS = 20
"""Half of them partnered, which keeps a few new offers from moving the threshold far."""
_OVERLAP = (0.3, 0.95)


def score_pairs(offers: pa.Table) -> pa.Table | None:
    """The likely pairs that have a new offer, each with its score and the evidence to show."""
    titles, new = Titles(offers), offers["is_new"].to_numpy()
    left, right = candidates(titles, np.flatnonzero(new))
    if not len(left):
        return None
    model, odds = json.loads(FILE.read_bytes()), np.empty(len(left), np.float32)
    evidence = {name: np.empty_like(odds) for name in _EVIDENCE}
    for run, values in features(titles, left, right):
        odds[run] = log_odds(model, values)
        for name, shown in evidence.items():
            shown[run] = values[name]
    scores = expit(odds + overlap_odds(titles, left, right, odds, new) + model["offset"])
    ids = offers["offer_id"].to_numpy()
    pairs = pa.table({"offer_id": ids[left], "other_id": ids[right], "score": scores} | evidence)
    return pairs.filter((new[left] | new[right]) & (scores >= DOUBTFUL))


def log_odds(model: Model, values: Features) -> Array:
    def walk(tree: Tree) -> Any:
        if not isinstance(tree, dict):
            return np.float32(tree)
        value = values[tree["feature"]]
        low = value <= tree["up_to"] if tree["unknown"] == "high" else ~(value > tree["up_to"])
        return np.where(low, walk(tree["low"]), walk(tree["high"]))

    return np.asarray(sum(map(walk, model["trees"])))


def leaders(titles: Titles, left: Array, right: Array, odds: Array) -> Array:
    """Whether each pair's offers are each other's best at their two sites."""
    return np.asarray(np.minimum(*leads(titles, left, right, expit(odds))) > 0)


def overlap_odds(titles: Titles, left: Array, right: Array, odds: Array, new: Array) -> Array:
    """For each pair, the log odds that an offer of one of its sites is sold by the other at all.

    Between shops with one range an offer's best candidate is nearly always right, and between
    others seldom, so no one threshold suits both. The overlap needs no labels: it is the share
    of a site's new offers that have a plausible partner, whose best candidate they are in turn.
    """
    partnered = leaders(titles, left, right, odds) & (expit(odds) > _PLAUSIBLE)
    offers, others = np.concatenate([left, right]), np.concatenate([right, left])
    own, other = titles.site[offers], titles.site[others]
    sites = np.unique(own * (titles.site.max() + 1) + other, return_inverse=True)[1]
    found = np.bincount(sites, np.tile(partnered, 2) & new[offers])[sites]
    asked = np.bincount(titles.site, new)[own]
    share = (found + _PRIOR_OFFERS / 2) / (asked + _PRIOR_OFFERS)
    larger = np.maximum(*np.split(np.where(asked > 0, share, 0), 2))
    return np.asarray(logit(larger.clip(*_OVERLAP)), np.float32)
