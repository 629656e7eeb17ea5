"""Streams one batch into the lake, in bounded memory."""

import hashlib
from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from pricelake.config.sites import Site
from pricelake.core.offer import OFFER_FIELDS, PRICE_NOTES, Reading
from pricelake.lake import batches
from pricelake.lake.batches import Manifest, Part
from pricelake.lake.schema import MONEY, OBSERVATIONS, PRICES, TABLES, Outcome, Table
from pricelake.lake.storage import Lake

PART_ROWS = 25_000
PART_BYTES = 32 << 20
LOOSE_ROWS = 500
"""So many wait as Python objects, which take several times the memory of Arrow's columns."""
_DECIMALS = [field.name for field in OBSERVATIONS if field.type == MONEY]
_LARGEST = Decimal("99999999999999.9999")
_STEP = Decimal("0.0001")
# No two bodies are equal. Level 3 looks far enough back to find a shop's theme in the last page.
_FOR_REPLIES = {"use_dictionary": False, "write_statistics": False, "compression_level": 3}


class BatchWriter:
    """Takes observations, fetches and replies. Nothing counts until `commit`."""

    def __init__(self, lake: Lake, site: Site, batch_id: str | None = None) -> None:
        self.batch_id = batch_id or batches.new_batch_id(site.name)
        self.counts = Counter(observations=0)
        self._lake, self._site = lake, site
        self._parts: list[Part] = []
        self._rows: dict[Table, list[dict[str, Any]]] = {table: [] for table in TABLES}
        self._columns: dict[Table, list[pa.Table]] = {table: [] for table in TABLES}
        self._waiting: Counter[Table] = Counter()
        self._bytes: Counter[Table] = Counter()
        self._span: tuple[datetime, datetime] | None = None

    def observe(
        self, reading: Reading, at: datetime, source: str, reply_id: str | None = None
    ) -> None:
        """Add an observation. `source` is the URL fetched, or the file and line imported."""
        row = {field: getattr(reading.offer, field) for field in OFFER_FIELDS} | {
            "batch_id": self.batch_id,
            "row": self.counts["observations"],
            "observed_at": at,
            "item_id": reading.item_id,
            "canonical_url": reading.canonical_url,
            "kind": reading.kind,
            "extractor": reading.extractor,
            "source": source,
            "reply_id": reply_id,
            "unread": sorted(reading.unread.difference(PRICE_NOTES)),
            "fault": reading.fault,
            "raw": reading.raw,
        }
        _fit_numbers(row)
        self.counts["observations"] += 1
        if not row["fault"] and at <= datetime.now(UTC):
            self._cover(at)
        self._add("observations", row, len(reading.offer.description or ""))

    def fetched(self, url: str, at: datetime, outcome: Outcome, **columns: object) -> None:
        """Log a request. `columns` are the others of `schema.FETCHES`."""
        self.counts[outcome] += 1
        self._cover(at)
        row = {"batch_id": self.batch_id, "url": url, "fetched_at": at, "outcome": outcome}
        self._add("fetches", row | columns, len(url))

    def store_reply(self, url: str, at: datetime, content_type: str | None, body: bytes) -> str:
        """Keep a reply that gave offers, and return its id. No other header is kept."""
        reply_id = f"{self.batch_id}/{self.counts['replies']}"
        self.counts["replies"] += 1
        row = {"reply_id": reply_id, "url": url, "fetched_at": at, "content_type": content_type}
        self._add("replies", row | {"body": body}, len(body))
        return reply_id

    def commit(self, **facts: Any) -> Manifest:
        """Write what is left, then the manifest. `facts` are its fields that only callers know."""
        for table in TABLES:
            self.flush(table)
        first, last = self._span or (datetime.now(UTC),) * 2
        known: dict[str, Any] = {
            "batch_id": self.batch_id,
            "site": self._site.name,
            "country": self._site.country,
            "tax_included": self._site.tax_included,
            "observed_from": first,
            "observed_to": last,
            "parts": self._parts,
            "counts": self.counts,
        }
        manifest = Manifest(**(known | facts))
        self._lake.put_json(batches.key(self.batch_id, "manifest.json"), manifest.model_dump())
        return manifest

    def flush(self, table: Table) -> list[str]:
        """Write a table's waiting rows, and return the keys of all its parts so far."""
        if self._waiting[table]:
            self._write_part(table)
        return [batches.key(self.batch_id, p.file) for p in self._parts if p.table == table]

    def discard(self) -> None:
        self._lake.delete_folder(batches.folder(self.batch_id))

    def _cover(self, at: datetime) -> None:
        first, last = self._span or (at, at)
        self._span = min(first, at), max(last, at)

    def _add(self, table: Table, row: dict[str, Any], size: int) -> None:
        self._rows[table].append(row)
        self._bytes[table] += size
        self._waiting[table] += 1
        if self._waiting[table] >= PART_ROWS or self._bytes[table] >= PART_BYTES:
            self._write_part(table)
        elif len(self._rows[table]) >= LOOSE_ROWS:
            self._to_columns(table)

    def _to_columns(self, table: Table) -> None:
        self._columns[table].append(pa.Table.from_pylist(self._rows[table], TABLES[table]))
        self._rows[table] = []

    def _write_part(self, table: Table) -> None:
        self._to_columns(table)
        rows = pa.concat_tables(self._columns[table])
        sink = pa.BufferOutputStream()
        options = _FOR_REPLIES if table == "replies" else {}
        pq.write_table(rows, sink, compression="zstd", **options)
        data = sink.getvalue().to_pybytes()
        file = f"{table}-{len(self._parts):05}.parquet"
        if not self._parts:
            self._lake.raise_format()
        self._lake.put(batches.key(self.batch_id, file), data)
        digest = hashlib.sha256(data).hexdigest()
        self._parts.append(Part(table=table, file=file, rows=len(rows), sha256=digest))
        self._columns[table], self._waiting[table], self._bytes[table] = [], 0, 0


def _fit_numbers(row: dict[str, Any]) -> None:
    """Round to the columns' scale. A number that no column can hold becomes the row's fault."""
    for field in (*_DECIMALS, "min_order"):
        if (number := row[field]) is None:
            continue
        if not Decimal(number).is_finite() or abs(number) > _LARGEST:
            row["raw"] = row["raw"] or orjson.dumps({field: str(number)}).decode()
            row["fault"], row[field] = row["fault"] or f"{field} is out of range", None
        elif field != "min_order":
            row[field] = number.quantize(_STEP)
    for field in PRICES:
        row[field] = row[field] or None
