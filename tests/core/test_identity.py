from itertools import product

import duckdb
import pyarrow as pa

from pricelake.core.identity import MACROS, offer_key
from pricelake.core.offer import Offer, Reading

VALUES = {
    "item_id": [None, "7"],
    "sku": [None, "7"],
    "page": [None, "https://shop.example/Mug"],
    "name": [None, "Große Mug"],
    "variant": [None, "Grün"],
    "seller": [None, "ACME"],
    "condition": [None, "new", "used"],
}


def key(item_id=None, page=None, **fields):
    reading = Reading(offer=Offer(**fields), kind="page", extractor="test", item_id=item_id)
    return offer_key(reading, page)


def test_python_and_sql_give_the_same_keys():
    rows = [dict(zip(VALUES, values, strict=True)) for values in product(*VALUES.values())]
    with duckdb.connect() as db:
        db.execute(MACROS)
        keys = db.from_arrow(pa.Table.from_pylist(rows)).select(f"offer_key({', '.join(VALUES)})")
        assert [tuple(found) for (found,) in keys.fetchall()] == [key(**row) for row in rows]


def test_what_makes_one_offer():
    assert key(sku="7", name="Mug", variant="Red") == ("sku:7", "red", "", "new")
    assert key(sku="7", condition="new", page="https://shop.example/a") == key(sku="7")
    others = [{"item_id": "7"}, {"variant": "red"}, {"seller": "Acme"}, {"condition": "used"}]
    assert len({key(sku="7", **other) for other in [{}, *others]}) == 5
