"""A plan's batches. They are a table in order of site, so that a part reads only its own."""

from collections.abc import Collection, Mapping
from datetime import datetime

import pyarrow as pa
from pydantic import TypeAdapter

from pricelake.lake.batches import Batch
from pricelake.lake.storage import Lake

FILE = "plan.batches.parquet"
MANIFESTS = pa.schema(
    {
        **dict.fromkeys(("batch_id", "site", "kind", "scope", "status", "reason"), pa.string()),
        "gaps": pa.string(),
        **dict.fromkeys(("complete", "tax_included"), pa.bool_()),
        **dict.fromkeys(("observed_from", "observed_to"), pa.timestamp("us")),
        "batch": pa.int32(),  # Its place in the order of ids, which is cheaper to carry.
        "format": pa.int32(),
        "number": pa.int64(),
        "country": pa.string(),
        "counts": pa.map_(pa.string(), pa.int64()),
        "quarantined": pa.int64(),
        "notes": pa.list_(pa.string()),
    }
)
"""The columns that SQL sees. The column `json` has all of each batch."""
_BATCH = TypeAdapter(Batch)
_GROUP_ROWS = 2000


def write(lake: Lake, key: str, batches: list[Batch]) -> None:
    rows = [_row(batch) | {"batch": n} for n, batch in enumerate(batches)]
    table = pa.Table.from_pylist(rows, MANIFESTS.append(pa.field("json", pa.large_binary())))
    lake.put_parquet(key, table.sort_by("site"), _GROUP_ROWS)


def read(
    lake: Lake,
    key: str,
    sites: Collection[str] | None = None,
    after: Mapping[str, datetime] | None = None,
) -> list[Batch]:
    """Oldest first. Of a site in `after`, only those that began after that time."""
    found, columns = {}, ["batch", "site", "observed_from", "json"]
    begins = {site: pa.scalar(at, pa.timestamp("us")).as_py() for site, at in (after or {}).items()}
    with lake.parquet(key) as file:
        for group in range(file.num_row_groups):
            held = file.metadata.row_group(group).column(MANIFESTS.names.index("site")).statistics
            if held and (sites is None or any(held.min <= site <= held.max for site in sites)):
                rows = file.read_row_group(group, columns).to_pydict()
                for number, site, began, text in zip(*map(rows.get, columns), strict=True):
                    is_new = site not in begins or began > begins[site]
                    if is_new and (sites is None or site in sites):
                        found[number] = _BATCH.validate_json(text)
    return [found[number] for number in sorted(found)]


def _row(batch: Batch) -> dict[str, object]:
    return batch.manifest.model_dump(include=set(MANIFESTS.names)) | {
        "status": batch.status,
        "reason": batch.reason,
        "gaps": batch.gaps,
        "quarantined": batch.verdict.quarantined if batch.verdict else 0,
        "json": _BATCH.dump_json(batch),
    }
