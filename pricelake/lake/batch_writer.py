"""Streams one batch into the lake, in bounded memory."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import count, islice
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pricelake.config.sites import Site, shop_of
from pricelake.core.offer import OFFER_FIELDS, PRICE_NOTES, Reading
from pricelake.lake import batches, catalogue, renames, replacement
from pricelake.lake.batches import Manifest, Part, Verdict
from pricelake.lake.schema import MONEY, OBSERVATIONS, PRICES, TABLES, Outcome, Table
from pricelake.lake.storage import Lake

PART_ROWS = 25_000
PART_BYTES = 32 << 20
LOOSE_ROWS = 500
"""So many wait as Python objects, which take several times the memory of Arrow's columns."""
_NUMBERS = (*(field.name for field in OBSERVATIONS if field.type == MONEY), "min_order")
_LARGEST = Decimal("99999999999999.9999")
_STEP = Decimal("0.0001")
# A dictionary of values that seldom repeat takes time, and makes a file larger.
_OF_ONE_OFFER = (
    *("name", "url", "sku", "gtin", "mpn", "description", "image_url"),
    *("item_id", "canonical_url", "source", "raw"),
)
_REPEATED = [name for name in OBSERVATIONS.names if name not in (*_OF_ONE_OFFER, "row")]
_OPTIONS: dict[Table, dict[str, object]] = {
    "observations": {
        "use_dictionary": [*_REPEATED, "unread.list.element"],
        "write_statistics": [*_REPEATED, "row"],
    },
    # No two bodies are equal. Level 3 looks far enough back to find the theme in the last page.
    "replies": {"use_dictionary": False, "write_statistics": False, "compression_level": 3},
}

Reply = Mapping[str, Any]
"""A row of `schema.REPLIES`."""


class BatchWriter:
    """Takes observations, fetches and replies. Nothing counts until `commit`."""

    def __init__(self, lake: Lake, site: Site, batch_id: str | None = None) -> None:
        if not batch_id:
            renames.check_in_use(lake, site.name)
        self.batch_id = batch_id or batches.new_batch_id(site.name)
        self.counts = Counter(observations=0)
        self._lake, self._site = lake, site
        self._parts: list[Part] = []
        self._file_numbers = count()
        self._rows: dict[Table, list[dict[str, Any]]] = {table: [] for table in TABLES}
        self._columns: dict[Table, list[pa.Table]] = {table: [] for table in TABLES}
        self._waiting: Counter[Table] = Counter()
        self._bytes: Counter[Table] = Counter()
        self._span: tuple[datetime, datetime] | None = None

    def observe(
        self, reading: Reading, at: datetime, source: str, reply_id: str | None = None
    ) -> None:
        """Add an observation. `source` is the URL fetched, or the file and line imported."""
        row = self._observation(reading, at, source, reply_id, self.counts["observations"])
        self.counts["observations"] += 1
        self._add("observations", row, len(reading.offer.description or ""))

    def observe_many(self, rows: pa.RecordBatch) -> None:
        """Add rows of `schema.OBSERVATIONS`, which are given their `batch_id` and `row` here."""
        first = self.counts["observations"]
        self.counts["observations"] += len(rows)
        numbers = pa.arange(first, first + len(rows))
        columns = [pa.repeat(self.batch_id, len(rows)), numbers, *rows.columns[2:]]
        rest, times = pa.table(columns, schema=OBSERVATIONS), rows["observed_at"]
        is_past = pc.less_equal(times, datetime.now(UTC))
        self.cover_many(times.filter(pc.and_(rows["fault"].is_null(), is_past)))
        while len(rest):
            self._to_columns("observations")
            room = PART_ROWS - self._waiting["observations"]
            piece, rest = rest[:room], rest[room:]
            self._columns["observations"].append(piece)
            self._added("observations", len(piece), piece["description"].nbytes)

    def fetched(self, url: str, at: datetime, outcome: Outcome, **columns: object) -> None:
        """Log a request. `columns` are the others of `schema.FETCHES`."""
        self.counts[outcome] += 1
        self.cover(at)
        row = {"batch_id": self.batch_id, "url": url, "fetched_at": at, "outcome": outcome}
        self._add("fetches", row | columns, len(url))

    def store_reply(self, url: str, at: datetime, content_type: str | None, body: bytes) -> str:
        """Keep a reply that gave offers, and return its id. No other header is kept."""
        reply_id = f"{self.batch_id}/{self.counts['replies']}"
        self.counts["replies"] += 1
        row = {"reply_id": reply_id, "url": url, "fetched_at": at, "content_type": content_type}
        self._add("replies", row | {"body": body}, len(body))
        return reply_id

    def replies(self, reply_ids: Collection[str]) -> Iterator[Reply]:
        """Those of this batch's replies, in order, with one part in memory at a time."""
        wanted = set(reply_ids)
        for key in self.flush("replies"):
            with self._lake.parquet(key) as file:
                ids = file.read(["reply_id"])["reply_id"].to_pylist()
                if not (rows := [row for row, reply_id in enumerate(ids) if reply_id in wanted]):
                    continue
                part = file.read()
            for row in rows:
                yield part.slice(row, 1).to_pylist()[0]

    def replace_observations(self, readings: Iterable[tuple[Reply, Sequence[Reading]]]) -> None:
        """Each reply, given once, loses its observations and gets these. If that fails, none does.

        The replies may be another batch's. Each call writes all observations again, so make few.
        """

        def rows(reply: Reply, found: Sequence[Reading]) -> list[dict[str, Any]]:
            lineage = reply["fetched_at"], reply["url"], reply["reply_id"]
            return [self._observation(one, *lineage, number=0) for one in found]

        new = ((reply["reply_id"], rows(reply, found)) for reply, found in readings)
        self.flush("observations")
        old = [part for part in self._parts if part.table == "observations"]
        digests = {batches.key(self.batch_id, part.file): part.sha256 for part in old}
        written: list[Part] = []
        try:
            for group in _grouped(replacement.merged(self._lake, digests, new)):
                written.append(self._store("observations", group))
        except BaseException:
            self._delete(written)
            raise
        self._parts = [part for part in self._parts if part.table != "observations"] + written
        self.counts["observations"] = sum(part.rows for part in written)
        self._delete(old)

    def reread(
        self,
        reply_ids: Collection[str],
        read: Callable[[str, datetime, str | None, bytes], Sequence[Reading] | None],
    ) -> None:
        """Replace these replies' observations with `read(url, at, content_type, body)`, if any."""
        if reply_ids:
            again = (
                (one, read(one["url"], one["fetched_at"], one["content_type"], one["body"]))
                for one in self.replies(reply_ids)
            )
            self.replace_observations((one, found) for one, found in again if found is not None)

    def restate(self, urls: Collection[str], *, was: Outcome, outcome: Outcome) -> None:
        """Give another outcome to those fetches of these URLs that had the first."""
        wanted = set(urls)
        self.flush("fetches")
        old = [part for part in self._parts if part.table == "fetches"]
        self._parts = [part for part in self._parts if part.table != "fetches"]
        for part in old:
            with self._lake.parquet(batches.key(self.batch_id, part.file)) as file:
                rows = file.read().to_pylist()
            for row in rows:
                if row["url"] in wanted and row["outcome"] == was:
                    row |= {"outcome": outcome, "detail": None}
                    self.counts.update({was: -1, outcome: 1})
                self._add("fetches", row, len(row["url"]))
        self.flush("fetches")
        self._delete(old)

    def pass_gate(self) -> None:
        """For a batch with no offers. Call before `commit`, so that it is never seen unjudged."""
        verdict = Verdict(checked_at=datetime.now(UTC), reasons=[], quarantined=0)
        self._lake.raise_format()
        self._lake.put_json(batches.key(self.batch_id, "verdict.json"), verdict.model_dump())

    def commit(self, **facts: Any) -> Manifest:
        """Write what is left, then the manifest. `facts` are its fields that only callers know."""
        for table in TABLES:
            self.flush(table)
        first, last = self._span or (datetime.now(UTC),) * 2
        known: dict[str, Any] = {
            "number": catalogue.count(self._lake, self._site.name) + 1,
            "landed_at": datetime.now(UTC),
            "batch_id": self.batch_id,
            "site": self._site.name,
            "shop": shop_of(self._site),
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

    def _observation(
        self, reading: Reading, at: datetime, source: str, reply_id: str | None, number: int
    ) -> dict[str, Any]:
        place = {"batch_id": self.batch_id, "row": number, "source": source, "reply_id": reply_id}
        row = _columns_of(reading, at) | place
        if not row["fault"] and at <= datetime.now(UTC):
            self.cover(at)
        return row

    def cover(self, at: datetime) -> None:
        """Widen the batch's span to a time."""
        first, last = self._span or (at, at)
        self._span = min(first, at), max(last, at)

    def cover_many(self, times: pa.Array) -> None:
        for at in pc.min_max(times).as_py().values() if len(times) else ():
            self.cover(at.astimezone(UTC))

    def _add(self, table: Table, row: dict[str, Any], size: int) -> None:
        self._rows[table].append(row)
        self._added(table, 1, size)

    def _added(self, table: Table, rows: int, size: int) -> None:
        self._bytes[table] += size
        self._waiting[table] += rows
        if self._waiting[table] >= PART_ROWS or self._bytes[table] >= PART_BYTES:
            self._write_part(table)
        elif len(self._rows[table]) >= LOOSE_ROWS:
            self._to_columns(table)

    def _to_columns(self, table: Table) -> None:
        if self._rows[table]:
            self._columns[table].append(pa.Table.from_pylist(self._rows[table], TABLES[table]))
            self._rows[table] = []

    def _write_part(self, table: Table) -> None:
        self._to_columns(table)
        self._parts.append(self._store(table, self._columns[table]))
        self._columns[table], self._waiting[table], self._bytes[table] = [], 0, 0

    def _store(self, table: Table, pieces: list[pa.Table]) -> Part:
        rows, sink = pa.concat_tables(pieces), pa.BufferOutputStream()
        pq.write_table(rows, sink, compression="zstd", **_OPTIONS.get(table, {}))
        data = sink.getvalue().to_pybytes()
        if not self._parts:
            self._lake.raise_format()
        file = f"{table}-{next(self._file_numbers):05}.parquet"
        self._lake.put(batches.key(self.batch_id, file), data)
        return Part(table=table, file=file, rows=len(rows), sha256=hashlib.sha256(data).hexdigest())

    def _delete(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self._lake.delete(batches.key(self.batch_id, part.file))


def _grouped(pieces: Iterable[pa.Table]) -> Iterator[list[pa.Table]]:
    """In groups that each make one part."""
    group, rows, size = [], 0, 0
    for piece in pieces:
        group.append(piece)
        rows, size = rows + len(piece), size + piece.nbytes
        if rows >= PART_ROWS or size >= PART_BYTES:
            yield group
            group, rows, size = [], 0, 0
    if group:
        yield group


def observations(readings: Iterable[tuple[Reading, datetime]]) -> Iterator[pa.RecordBatch]:
    """Readings and their times, as rows that lack only their batch, number and source."""
    rows = (_columns_of(reading, at) for reading, at in readings)
    while some := list(islice(rows, LOOSE_ROWS)):
        yield pa.RecordBatch.from_pylist(some, OBSERVATIONS)


def _columns_of(reading: Reading, at: datetime) -> dict[str, Any]:
    row = {field: getattr(reading.offer, field) for field in OFFER_FIELDS} | {
        "observed_at": at,
        "item_id": reading.item_id,
        "canonical_url": reading.canonical_url,
        "kind": reading.kind,
        "extractor": reading.extractor,
        "unread": sorted(reading.unread.difference(PRICE_NOTES)),
        "fault": reading.fault,
        "raw": reading.raw,
    }
    fit_numbers(row)
    return row


def fit_numbers(row: dict[str, Any]) -> None:
    """Round to the columns' scale. A number that no column can hold becomes the row's fault."""
    for field in _NUMBERS:
        if (number := row.get(field)) is None:
            continue
        if not Decimal(number).is_finite() or abs(number) > _LARGEST:
            row["raw"] = row.get("raw") or orjson.dumps({field: str(number)}).decode()
            row["fault"], row[field] = row.get("fault") or f"{field} is out of range", None
        elif field != "min_order":
            number = number.quantize(_STEP)
            row[field] = number if number or field not in PRICES else None
