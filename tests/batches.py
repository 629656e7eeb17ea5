"""Puts batches into a lake, and reads what a build made of them."""

import csv
import json
import shutil
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

import pricelake
from pricelake import pipeline
from pricelake.config.site_files import site_or_default
from pricelake.core.offer import DOUBTFUL_PRICE, OFFER_FIELDS, Offer, Reading
from pricelake.lake import batches
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.lake.schema import QUARANTINE
from pricelake.transforms.mart_files import MARTS

MONEY = ("price", "price_max", "list_price", "conditional_price", "shipping", "quantity")


def days_ago(days, hour=0):
    midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    return midnight - timedelta(days=days, hours=-hour)


def doubtful(row, source="page span.price"):
    """The row as a reader gives it that withholds its price."""
    candidates = [
        {"price": "73.90", "currency": "EUR", "confidence": 0.41, "source": source},
        {"price": "7.39", "currency": None, "confidence": 0.3, "source": "json-ld"},
    ]
    withheld = {"price": None, "list_price": None, "conditional_price": None, "confidence": 0.41}
    return row | withheld | {"fault": DOUBTFUL_PRICE, "raw": json.dumps({"candidates": candidates})}


def land(home, site, rows, *, at=None, gone=(), fetches=(), **facts):
    """Write a raw batch, by default a complete crawl. Rows hold Offer's and Reading's fields.

    `fetches` are the other rows of its fetch log, as (url, outcome, detail).
    """
    at = at or datetime.now(UTC)
    facts = {"kind": "crawl", "scope": "site", "whole": True, "complete": True} | facts
    writer = BatchWriter(home.lake, site_or_default(home, site))
    for given in rows:
        row = {"kind": "row" if facts["kind"] == "import" else "page", "extractor": "test"} | given
        row |= {field: Decimal(str(row[field])) for field in MONEY if row.get(field) is not None}
        if row.get("price") is not None:
            row.setdefault("currency", "USD")
        when = row.pop("observed_at", at)
        source = row.pop("source", row.get("url") or "test")
        offer = Offer(**{field: row.pop(field) for field in OFFER_FIELDS if field in row})
        writer.observe(Reading(offer=offer, **row), when, source)
    for url in gone:
        writer.fetched(url, at, "gone", status=404)
    for url, outcome, detail in fetches:
        writer.fetched(url, at, outcome, detail=detail)
    if not rows:
        facts = {"observed_from": at, "observed_to": at} | facts
    return writer.commit(**facts).batch_id


def land_clean(home, site, rows, **options):
    """Write a batch that has already passed the gate."""
    batch_id = land(home, site, rows, **options)
    faults = {n: row["fault"] for n, row in enumerate(rows) if row.get("fault")}
    judge(home, batch_id, rejected=faults)
    return batch_id


def land_own(home, rows, *, site="mine", at=None, **options):
    """Import an own catalogue past the gate, by default whole and in USD, and set own_site.

    Rows hold a file's columns, such as sku, name, price, cost, map and units_sold.
    """
    with (path := home.path / "catalogue.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    options = {"currency": "USD", "locale": "en_US", "complete": True} | options
    batch_id = pipeline.import_file(home, path, site, own=True, observed_at=at, **options)
    path.unlink()
    judge(home, batch_id)
    return batch_id


def judge(home, batch_id, *reasons, rejected=None):
    """Write a verdict without running the gate. `rejected` maps row numbers to their faults."""
    rows = [{"batch_id": batch_id, "row": n, "reason": why} for n, why in (rejected or {}).items()]
    if rows:
        pq.write_table(pa.Table.from_pylist(rows, QUARANTINE), sink := pa.BufferOutputStream())
        home.lake.put(batches.key(batch_id, "quarantine.parquet"), sink.getvalue().to_pybytes())
    verdict = batches.Verdict(checked_at=datetime.now(UTC), reasons=reasons, quarantined=len(rows))
    home.lake.put_json(batches.key(batch_id, "verdict.json"), verdict.model_dump())


def copy(home, path):
    return Home(shutil.copytree(home.path, path, symlinks=True, dirs_exist_ok=True))


def ask(home, sql, *values):
    """The warehouse's answer, as a list of tuples."""
    with pricelake.connect(home) as warehouse:
        return [tuple(row.values()) for row in warehouse.sql(sql, values)]


def tables(home):
    """Every mart, in the warehouse and as Parquet. Two columns go by the clock."""
    found = {}
    with duckdb.connect() as db:
        db.execute(f"ATTACH '{home.warehouse}' (READ_ONLY); USE warehouse")
        for mart in MARTS:
            columns = "* EXCLUDE (age_hours, freshness)" if mart == "site_health" else "*"
            found[mart], exported = (
                db.execute(f"SELECT {columns} FROM {table} ORDER BY ALL").fetchall()
                for table in (mart, f"'{home.marts}/{mart}.parquet'")
            )
            assert exported == found[mart], mart
    return found
