"""F1 of matching on catalogues left out of training: `python -m benchmarks.matching`.

Each pair of catalogues goes through a real build, with a model whose trees and threshold come
from the other sources alone.
"""

import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from random import Random
from unittest.mock import patch

import pricelake
from benchmarks import DATA, f1_scores, print_table
from benchmarks.made_up_lake import pass_gate
from benchmarks.matching_data import WHOLE, Catalogues, Row, read, whole
from pricelake.config.sites import site_or_default
from pricelake.core.offer import Offer, Reading
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.transforms.build import build

PAIRS = """
    SELECT a.sku AS a_id, b.sku AS b_id FROM offers a JOIN offers b USING (product_id)
    WHERE a.site = 'a' AND b.site = 'b'"""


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
        )
        writer.observe(Reading(offer=offer, kind="row", extractor="benchmark"), now, site)
    batch = writer.commit(kind="import", scope="site", whole=True, complete=True)
    pass_gate(home.lake, batch.batch_id, now)


def measure(catalogues: Catalogues, gold: list[Row]) -> dict[str, str]:
    a, b = ({row["id"] for row in rows} for rows in (catalogues.a, catalogues.b))
    true = {(p["a_id"], p["b_id"]) for p in gold if p["a_id"] in a and p["b_id"] in b}
    with tempfile.TemporaryDirectory() as folder:
        home = Home(folder).make()
        land(home, "a", catalogues.a)
        land(home, "b", catalogues.b)
        build(home)
        with pricelake.connect(home) as warehouse:
            found = {(pair["a_id"], pair["b_id"]) for pair in warehouse.sql(PAIRS)}
    return f1_scores(len(found & true), len(found), len(true))


def main() -> None:
    from benchmarks.matching_train import examples, train

    labelled, table = examples(), []
    for name in WHOLE:
        model = train([example for example in labelled if example.source != name])
        catalogues, gold = whole(name), read(DATA / "matching" / name / "gold.csv")
        with patch("pricelake.transforms.matching.model.shipped", return_value=model):
            half = measure(catalogues.thinned(Random(2), 0.5, 0.5), gold)["F1"]
            row = {"Left out of training": name} | measure(catalogues, gold)
            table.append(row | {"F1 on a random half of each shop": half})
    print_table(table)


if __name__ == "__main__":
    main()
