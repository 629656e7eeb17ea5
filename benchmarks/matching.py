"""F1 of matching on catalogues left out of training: `python -m benchmarks.matching`.

Each pair of catalogues goes through a real build, with a model whose trees and weights come
from the other sources alone.
"""

import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from itertools import pairwise
from random import Random
from unittest.mock import patch

import numpy as np
from scipy.sparse import csr_array

import pricelake
from benchmarks import DATA, f1_scores, print_table
from benchmarks.made_up_lake import pass_gate
from benchmarks.matching_data import WHOLE, Catalogues, Row, contents, read, whole
from pricelake.config.site_files import site_or_default
from pricelake.core.offer import Offer, Reading
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.transforms.build import build

PAIRS = """
    SELECT a.sku AS a_id, b.sku AS b_id FROM offers a JOIN offers b USING (product_id)
    WHERE a.site = 'a' AND b.site = 'b'"""
SCORES = """
    SELECT score, if(a.site = 'a', [a.sku, b.sku], [b.sku, a.sku]) AS skus
    FROM matches m JOIN offers a USING (offer_id) JOIN offers b ON b.offer_id = other_offer_id
    WHERE method = 'similarity' AND decision <> 'vetoed'"""
Scored = tuple[float, bool]


def land(home: Home, site: str, rows: Iterable[Row]) -> None:
    """As a batch that has passed validation."""
    writer, now = BatchWriter(home.lake, site_or_default(home, site)), datetime.now(UTC)
    for row in rows:
        offer = Offer(
            sku=row["id"],
            name=row["title"],
            brand=row["brand"] or None,
            price=Decimal(row["price"] or 0) or None,
            currency="USD",
            gtin=row.get("gtin"),
            **contents(row),
        )
        writer.observe(Reading(offer=offer, kind="row", extractor="benchmark"), now, site)
    batch = writer.commit(kind="import", scope="site", whole=True, complete=True)
    pass_gate(home.lake, batch.batch_id, now)


def measure(catalogues: Catalogues, gold: list[Row]) -> tuple[dict[str, str], list[Scored]]:
    """Of the offers with no barcode: F1, and each score with whether its pair is true."""
    a, b = {r["id"] for r in catalogues.a if not r.get("gtin")}, {r["id"] for r in catalogues.b}
    true = {(p["a_id"], p["b_id"]) for p in gold if p["a_id"] in a and p["b_id"] in b}
    with tempfile.TemporaryDirectory() as folder:
        home = Home(folder).make()
        land(home, "a", catalogues.a)
        land(home, "b", catalogues.b)
        build(home)
        with pricelake.connect(home) as warehouse:
            found = {(p["a_id"], p["b_id"]) for p in warehouse.sql(PAIRS) if p["a_id"] in a}
            scores = [(p["score"], tuple(p["skus"]) in true) for p in warehouse.sql(SCORES)]
    return f1_scores(len(found & true), len(found), len(true)), scores


def trigram_peer(catalogues: Catalogues, gold: list[Row]) -> float:
    """F1 of mutual best TF-IDF of the titles' trigrams, at the threshold best for the set."""
    rows = catalogues.titles().to_pylist()
    titles = [f" {row['title']} {row['contents'] or ''} ".replace(".0 ", " ") for row in rows]
    terms = [(n, t[i : i + 3]) for n, t in enumerate(titles) for i in range(len(t) - 2)]
    columns = np.unique([term for _, term in terms], return_inverse=True)[1]
    counts = csr_array((np.ones(len(terms)), ([n for n, _ in terms], columns)))
    vectors = counts * (1 + np.log(len(titles) / (counts > 0).sum(axis=0)))
    vectors = (vectors / np.sqrt(vectors.power(2).sum(axis=1))[:, None]).tocsr()
    alike = (vectors[: len(catalogues.a)] @ vectors[len(catalogues.a) :].T).toarray()
    best, back = alike.argmax(axis=1), alike.argmax(axis=0)
    mutual = sorted((-alike[a, b], a, b) for a, b in enumerate(best) if back[b] == a)
    true = {(pair["a_id"], pair["b_id"]) for pair in gold}
    right = np.cumsum(
        [(catalogues.a[a]["id"], catalogues.b[b]["id"]) in true for _, a, b in mutual]
    )
    return float(max(2 * right / (np.arange(1, len(right) + 1) + len(true))))


def main() -> None:
    from benchmarks.matching_train import examples, train

    labelled, table, calibration = examples(), [], []
    for name in WHOLE:
        model = train([example for example in labelled if example.source != name])
        catalogues, gold = whole(name), read(DATA / "matching" / name / "gold.csv")
        with patch("pricelake.transforms.matching.model.shipped", return_value=model):
            figures, scores = measure(catalogues, gold)
            half = measure(catalogues.thinned(Random(2), 0.5, 0.5), gold)[0]
            coded = measure(catalogues.with_barcodes(1 / 3), gold)[0]
        figures["Trigram F1"] = f"{trigram_peer(catalogues, gold):.3f}"
        figures |= {"F1 on half of each shop": half["F1"], "F1, a third barcoded": coded["F1"]}
        table.append({"Left out of training": name} | figures)
        calibration.append({"True pairs, by score": name} | _by_band(scores))
    print_table(table)
    print()
    print_table(calibration)


def _by_band(scores: list[Scored]) -> dict[str, str]:
    bands = {
        f"{low} to {high}": [true for score, true in scores if low < score <= high]
        for low, high in pairwise((0.2, 0.5, 0.7, 0.9, 1))
    }
    return {band: f"{np.mean(true):.0%} of {len(true)}" for band, true in bands.items()}


if __name__ == "__main__":
    main()
