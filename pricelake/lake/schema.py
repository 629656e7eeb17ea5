"""The Parquet schemas of the lake. docs/reference/lake.md describes each column."""

from typing import Literal, TypeVar

import pyarrow as pa

from pricelake.core.offer import OFFER_FIELDS, PRICE_NOTES

MONEY = pa.decimal128(18, 4)
TIME = pa.timestamp("us", tz="UTC")
PRICES = ("price", "price_max", "list_price", "conditional_price")

_NOT_TEXT = {
    **dict.fromkeys((*PRICES, "shipping", "quantity"), MONEY),
    "min_order": pa.int64(),
    "rating": pa.float64(),
    "confidence": pa.float64(),
}

OBSERVATIONS = pa.schema(
    {
        "batch_id": pa.string(),
        "row": pa.int64(),
        "observed_at": TIME,
        **{field: _NOT_TEXT.get(field, pa.string()) for field in OFFER_FIELDS},
        "item_id": pa.string(),
        "canonical_url": pa.string(),
        "kind": pa.string(),
        "extractor": pa.string(),
        "source": pa.string(),
        "reply_id": pa.string(),
        "unread": pa.list_(pa.string()),
        "fault": pa.string(),
        "raw": pa.string(),
    }
)

Outcome = Literal[
    "product", "listing", "sitemap", "other", "redirect", "gone", "blocked", "forbidden", "failed"
]
"""What a request came to. "gone" delists; "forbidden" is what robots.txt or a host rule refused.

A "redirect" has where it ended as its `detail`, and a "listing" its next pages, between spaces.
An "other" page has a digest of its headings and links, by which its duplicates are known.
"""

GUESSED = "found by counting"
"""The `detail` of a "product" whose URL was guessed from a series of numbered ones."""

FETCHES = pa.schema(
    {
        "batch_id": pa.string(),
        "url": pa.string(),
        "fetched_at": TIME,
        "status": pa.int32(),
        "outcome": pa.string(),
        "detail": pa.string(),
        "referrer": pa.string(),
        "etag": pa.string(),
        "last_modified": pa.string(),
    }
)

REPLIES = pa.schema(
    {
        "reply_id": pa.string(),
        "url": pa.string(),
        "fetched_at": TIME,
        "content_type": pa.string(),
        "body": pa.large_binary(),
    }
)

QUARANTINE = pa.schema({"batch_id": pa.string(), "row": pa.int64(), "reason": pa.string()})

Table = Literal["observations", "fetches", "replies"]
TABLES: dict[Table, pa.Schema] = {
    "observations": OBSERVATIONS,
    "fetches": FETCHES,
    "replies": REPLIES,
}

PackedTable = Literal["observations", "fetches", "quarantine"]
PACKED: dict[PackedTable, pa.Schema] = {
    "observations": OBSERVATIONS,
    "fetches": FETCHES,
    "quarantine": QUARANTINE,
}
"""What a pack holds. Each begins with `batch_id`. Replies expire, so they stay with their batch."""

_Rows = TypeVar("_Rows", pa.Table, pa.RecordBatch)


def is_known(columns: list[str], table: PackedTable) -> bool:
    """Whether these are the table's columns in some format. Format 1 had no `PRICE_NOTES`."""
    current = PACKED[table].names
    return columns in (current, [name for name in current if name not in PRICE_NOTES])


def conformed(rows: _Rows, schema: pa.Schema) -> _Rows:
    """Rows of any format in the current one, with NULL in the columns that theirs lacked."""
    if rows.schema == schema:
        return rows
    has = set(rows.schema.names)
    columns = [rows[f.name] if f.name in has else pa.nulls(len(rows), f.type) for f in schema]
    return type(rows).from_arrays(columns, schema=schema)
