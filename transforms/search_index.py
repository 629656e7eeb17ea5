"""The search index: BM25 weights of each product's words, in plain tables."""

import pyarrow as pa

from lake.text import words
from transforms.workspace import Workspace

_TEXTS = """
SELECT product_id, string_agg(DISTINCT concat_ws(' ', name, brand, variant, mpn, gtin), ' ') AS text
FROM offers WHERE status = 'listed' GROUP BY product_id
"""
_SCHEMA = pa.schema({"product_id": pa.int64(), "terms": pa.list_(pa.string())})


def build_search_index(work: Workspace) -> None:
    parts = [
        pa.record_batch(
            [part["product_id"], [list(set(words(text))) for text in part["text"].to_pylist()]],
            schema=_SCHEMA,
        )
        for part in work.db.sql(_TEXTS).to_arrow_table().to_batches(50_000)
    ]
    work.db.register("product_terms", pa.Table.from_batches(parts, _SCHEMA))
    work.run("sql/search_index")
