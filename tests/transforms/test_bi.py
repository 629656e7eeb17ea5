import re
from pathlib import Path

import duckdb

from pricelake.transforms.build import build
from tests.batches import days_ago, land_clean

PAGE = (Path(__file__).parents[2] / "docs/how-to/connect-bi-tools.md").read_text()


def test_the_recipes_neither_lock_nor_go_stale(home):
    for day, price in ((2, 10), (1, 8)):
        land_clean(home, "a", [{"name": "Mug", "price": price}], at=days_ago(day))
    build(home)
    names = {"home": str(home.path)}
    for recipe in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(recipe, names)
    assert (list(names["prices"]), list(names["deals"]["real_discount"])) == ([8], [0.2])

    with duckdb.connect(home.path / "bi.duckdb", read_only=True) as dashboard:
        assert dashboard.sql("SELECT best_price FROM products").fetchall() == [(8,)]
        land_clean(home, "a", [{"name": "Mug", "price": 7}])
        build(home)
        assert dashboard.sql("SELECT best_price FROM products").fetchall() == [(7,)]
