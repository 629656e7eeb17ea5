"""Time and memory of matching: `python -m benchmarks.matching_scale [OFFERS...]`.

The offers are made up: four shops, each with its own wording and half of the products. None has a
barcode or a model number field, so every match is the model's. Each part of each step has a process
of its own, as on a cluster.
"""

import sys
import tempfile
from collections.abc import Iterator
from itertools import accumulate
from random import Random
from string import ascii_lowercase, ascii_uppercase

from benchmarks import print_table
from benchmarks.build_scale import run_tasks
from benchmarks.cost import in_new_process
from benchmarks.matching import land
from benchmarks.matching_data import Row
from pricelake.lake.home import Home
from pricelake.transforms import build
from pricelake.transforms.build_files import BuildFiles
from pricelake.transforms.plan import read_plan
from pricelake.transforms.workspace import open_workspace

STEPS = ("match", "tokenise", "find_candidates", "deal_pairs", "score_pairs", "cluster")
NAMINGS = {
    "a": "{brand} {code}-{number} {line} {kind} {colour}",
    "b": "{brand} {line} {kind} - {code}{number}",
    "c": "{line} {kind} by {brand}, {colour} ({code} {number})",
    "d": "{brand} {line} {kind} {colour}",
}
QUALITY = """
    WITH o AS (SELECT sku, product_id FROM offer_states JOIN offer_products USING (offer_id))
    SELECT
        (SELECT count(*) FROM o a JOIN o b USING (sku, product_id)) - count(*),
        (SELECT count(*) FROM o a JOIN o b USING (product_id)) - count(*),
        (SELECT count(*) FROM o a JOIN o b USING (sku)) - count(*)
    FROM o"""


def rows(site: str, products: int) -> Iterator[Row]:
    dice, stock = Random(1), Random(site)
    words = ["".join(dice.choices(ascii_lowercase, k=dice.randint(4, 8))) for _ in range(30_000)]
    zipf = list(accumulate(1 / (rank + 10) for rank in range(len(words))))
    for product in range(products):
        if product % 5 == 0:  # Products come in families, which differ in little.
            brand, code = dice.choice(words[-3000:]), "".join(dice.choices(ascii_uppercase, k=2))
            kind = " ".join(dice.choices(words, cum_weights=zipf, k=3))
        title = NAMINGS[site].format(
            brand=brand,
            code=code,
            kind=kind,
            number=dice.randrange(100, 10_000),
            line=" ".join(dice.choices(words, cum_weights=zipf, k=2)),
            colour=dice.choice(["black", "white", "red", "silver"]),
        )
        price = dice.randrange(5, 500) * stock.uniform(0.9, 1.1)
        if stock.random() < 0.5:
            yield {"id": str(product), "title": title, "brand": "", "price": f"{price:.2f}"}


def prepare(folder: str, offers: int) -> str:
    home = Home(folder).make()
    for site in NAMINGS:
        land(home, site, rows(site, offers // 2))
    build_id = build.start(home)
    assert build_id
    build.run_step(home, build_id, "dedupe")
    return build_id


def match(folder: str, build_id: str) -> dict[str, object]:
    home = Home(folder)
    costs = run_tasks(folder, build_id, STEPS)
    with open_workspace(home, BuildFiles(home.lake, read_plan(home.lake, build_id))) as work:
        work.load("offer_states", "offer_products")
        right, found, true = work.db.sql(QUALITY).fetchall()[0]
        return {
            "Offers": work.count("offer_states"),
            **costs,
            "Precision": f"{right / found:.3f}",
            "Recall": f"{right / true:.3f}",
        }


def measures() -> Iterator[dict[str, object]]:
    for offers in map(int, sys.argv[1:] or (100_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            yield match(folder, in_new_process(prepare, folder, offers))


if __name__ == "__main__":
    print_table(measures())
