"""How well search forms are found, each judged by a model that saw no form of its site.

`--train` also writes the model that ships, from all of the forms. The forms and their labels are
from Formasaurus (MIT licence).
"""

import json
import sys
import zlib
from collections import Counter
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy import optimize, sparse, special

from benchmarks import f1_scores, print_table, read_jsonl
from pricelake.spiders import forms
from pricelake.spiders.forms.features import features

FOLDS = 10
MIN_SITES = 3  # A feature of fewer sites is a name of theirs, and no rule.
PENALTY = 0.3
MIN_WEIGHT = 0.05

Row = dict[str, Any]


def load() -> list[Row]:
    rows = [row for row in read_jsonl("crawl/forms.jsonl.gz") if not row["duplicate"]]
    for row in rows:
        row["features"] = features(*next(forms.forms(forms.parse(row["html"]))))
    return rows


def train(rows: list[Row]) -> dict[str, float]:
    """Logistic regression with a ridge penalty, which bears harder on the many word parts."""
    sites = Counter(name for name, _ in {(f, row["site"]) for row in rows for f in row["features"]})
    names = sorted(name for name, count in sites.items() if count >= MIN_SITES)
    shown = sparse.csr_array(
        [[name in row["features"] for name in names] for row in rows], dtype=float
    )
    signs = np.array([1 if row["form_type"] == "search" else -1 for row in rows])
    penalty = np.array([PENALTY * (4 if ":" in name else 1) for name in names])

    def loss(weights: Any) -> tuple[float, Any]:
        margins = signs * (shown @ weights)
        slope = penalty * weights - shown.T @ (signs * special.expit(-margins))
        return np.logaddexp(0, -margins).sum() + penalty @ weights**2 / 2, slope

    fitted = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    ranked = sorted(zip(names, fitted, strict=True), key=lambda pair: -pair[1])
    return {name: round(float(weight), 2) for name, weight in ranked if abs(weight) >= MIN_WEIGHT}


def measure(rows: list[Row]) -> None:
    tally: Counter[tuple[bool, bool]] = Counter()
    fields: list[bool] = []
    for fold in range(FOLDS):
        held = {row["site"] for row in rows if zlib.crc32(row["site"].encode()) % FOLDS == fold}
        weights = train([row for row in rows if row["site"] not in held])
        with patch.object(forms, "_weights", return_value=weights):
            for row in (row for row in rows if row["site"] in held):
                found = forms.search_forms(row["html"], row["url"])
                tally[bool(found), row["form_type"] == "search"] += 1
                queries = [name for name, role in row["fields"].items() if role == "search query"]
                if found and queries:
                    fields.append(found[0].field in queries)
    hits, false, missed = tally[True, True], tally[True, False], tally[False, True]
    figures = {
        "Forms": len(rows),
        "Sites": len({row["site"] for row in rows}),
        **f1_scores(hits, hits + false, hits + missed),
        "The query's input is right": f"{sum(fields)} of {len(fields)}",
    }
    print_table([figures])


if __name__ == "__main__":
    labelled = load()
    measure(labelled)
    if "--train" in sys.argv:
        source = "Trained on the labelled forms of Formasaurus (MIT licence)"
        model = {"source": source, "weights": train(labelled)}
        forms.MODEL.write_text(json.dumps(model, ensure_ascii=False, indent=0) + "\n", "utf-8")
