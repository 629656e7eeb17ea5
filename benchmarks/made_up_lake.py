"""A seeded lake of shops that are crawled whole each day, written straight in the batch format."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from random import Random
from typing import Literal

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pricelake.core.offer import PRICE_NOTES, STATED_FIELDS
from pricelake.lake import batches, rates, schema
from pricelake.lake.batch_writer import PART_ROWS
from pricelake.lake.batches import Manifest, Part, Verdict
from pricelake.lake.home import Home
from pricelake.lake.storage import Lake

# Each product is sold by some of the shops, and one shop charges in euros. In the last 30 days,
# 3% of the offers come and 3% go, so that a longer history has the same offers.
_OFFERS = """
CREATE MACRO roll(n, what) AS (hash(concat(n, ' ', what)) % 1000000) / 1e6;
CREATE MACRO pick(things, chance) AS things[1 + floor(chance * len(things))::INTEGER];
CREATE MACRO word(n, what) AS pick(getvariable('words'), roll(n, what) ^ 3);
CREATE MACRO titled(word) AS upper(word[1]) || word[2:];

CREATE TABLE offers AS
WITH listings AS (
    SELECT
        n, n // {sellers} AS p,
        1 + p // {shops} % greatest({shops} - 1, 1) AS stride,
        ((p + n % {sellers} * stride) % {shops})::INTEGER AS shop,
        'https://www.shop' || shop || '.example' AS host,
        titled(pick(getvariable('words')[-2000:], roll(p // 5, 'brand'))) AS brand,
        titled(pick(getvariable('words')[:40], roll(p // 5, 'kind'))) AS kind,
        upper(word(p // 5, 'code')[:2]) || '-' || (100 + hash(p) % 9900) AS model,
        titled(word(p, 'line')) || ' ' || titled(word(p, 'series')) AS line,
        pick(['Black', 'White', 'Red', 'Silver', '500 ml', '2 kg'], roll(p, 'finish')) AS finish,
        '0' || (400000000000 + p) AS digits
    FROM range({offers}) AS numbers (n)
)
SELECT
    n, shop,
    pick([
        concat_ws(' ', brand, model, line, kind, finish),
        concat_ws(' ', brand, line, kind, '-', finish, '(' || model || ')'),
        concat_ws(' ', line, kind, model, 'by', brand || ',', finish)
    ], shop / {shops}) AS name,
    host || '/products/' || regexp_replace(lower(name), '\\W+', '-', 'g') || '-' || n AS url,
    url AS canonical_url,
    'SKU' || (1000000 + n) AS sku,
    if(shop = 1, 'EUR', 'USD') AS currency,
    'new' AS condition,
    if(roll(n, 'gtin') < 0.7, digits || (10 - list_sum([
        digits[i]::INTEGER * (1 + 2 * (i % 2)) FOR i IN range(1, 14)
    ]) % 10) % 10, NULL) AS gtin,
    if(roll(n, 'mpn') < 0.5, model, NULL) AS mpn,
    brand,
    'Home > ' || kind || 's' AS category,
    array_to_string([word(n, i) FOR i IN range(20 + (hash(n) % 40)::INTEGER)], ' ') AS description,
    host || '/images/' || md5(n::VARCHAR) || '.jpg' AS image_url,
    round(3 + 2 * roll(n, 'rating'), 1) AS rating,
    host || '/collections/' || lower(kind) AS referrer,
    5 * 100 ^ roll(p, 'price') * (0.9 + 0.2 * roll(n, 'price')) AS usual_price,
    usual_price AS asked,
    true AS in_stock,
    shop >= {steady_shops} AS turns_over,
    if(turns_over AND roll(n, 'new') < 0.03, {days} - 30 * roll(n, 'comes'), 0) AS comes,
    if(turns_over AND roll(n, 'new') > 0.97, {days} - 30 * roll(n, 'goes'), {days})::INTEGER AS goes
FROM listings
ORDER BY shop, n
"""
# Each day 3% of the prices change, and 0.5% of the offers sell out, for ten days on average.
_NEXT_DAY = """
UPDATE offers SET asked = usual_price * (0.75 + 0.35 * roll(n, 'to' || {day}))
WHERE roll(n, 'reprice' || {day}) < 0.03;
UPDATE offers SET in_stock = NOT in_stock WHERE roll(n, 'stock' || {day}) < if(in_stock, 0.005, 0.1)
"""
_CRAWLS = """
SELECT
    *,
    '{stamp}-shop' || shop AS batch_id,
    row_number() OVER (PARTITION BY shop ORDER BY goes = {day}, n) - 1 AS "row",
    TIMESTAMPTZ '{began}' + to_milliseconds(50 * "row") AS observed_at,
    observed_at AS fetched_at,
    ceil(asked)::INTEGER - 0.01 AS price,
    if(asked < 0.85 * usual_price, ceil(usual_price)::INTEGER - 0.01, NULL) AS list_price,
    if(in_stock, 'in_stock', 'out_of_stock') AS availability,
    'page' AS kind, 'json-ld' AS extractor, url AS source, batch_id || '/' || "row" AS reply_id,
    []::VARCHAR[] AS unread,
    if(turns_over AND roll(n, 'fault' || {day}) < 0.0005, 'the price is unclear', NULL) AS fault,
    fault AS reason,
    if(goes = {day}, 404, 200) AS status,
    if(goes = {day}, 'gone', 'product') AS outcome
FROM offers
WHERE {day} BETWEEN comes AND goes
ORDER BY "row"
"""
# A file of sku, name, price and date, as its import leaves it. Each day 3% of the prices change.
_HISTORY = """
SELECT
    '{batch_id}' AS batch_id,
    day * {offers} + n AS "row",
    TIMESTAMPTZ '{began}' + to_days(day::INTEGER) AS observed_at,
    sku, name,
    usual_price * (0.75 + 0.35 * roll(n, (day + hash(n) % 33) // 33)) AS asked,
    ceil(asked)::INTEGER - 0.01 AS price,
    'USD' AS currency, 'row' AS kind, 'import' AS extractor,
    'history.csv:' || ("row" + 2) AS source,
    {unread} AS unread
FROM offers, (SELECT {day}::BIGINT AS day)
ORDER BY n
"""


def land_days(
    home: Home, offers: int, days: int, shops: int = 6, sellers: int = 2, *, by_shop: bool = False
) -> Iterator[date]:
    """Land a day's crawls and exchange rate, and yield that day. The last day is today.

    With `by_shop`, it yields today after each shop's crawl. The first shop's offers are then the
    same on all days.
    """
    lake, dice = home.lake, Random(1)
    for shop in range(shops):  # Without its file, no offer of a crawled site is fresh.
        start = f"start_urls: [https://www.shop{shop}.example/]"
        (home.path / f"sites/shop{shop}.yaml").write_text(start)
    today = datetime.combine(datetime.now(UTC), time(), UTC)
    sizes = {"shops": shops, "sellers": sellers, "offers": offers, "days": days}
    with _with_offers(dice, int(by_shop), **sizes) as db:
        for day in range(days):
            began = today - timedelta(days - 1 - day)
            db.execute(_NEXT_DAY.format(day=day))
            stamp = batches.timestamp(began)
            crawls = db.sql(_CRAWLS.format(stamp=stamp, began=began, day=day)).to_arrow_table()
            for shop in range(shops):
                _land(lake, crawls.filter(pc.field("shop") == shop), f"{stamp}-shop{shop}", began)
                if by_shop and day == days - 1:
                    yield began.date()
            rates.add(lake, {rates.Pair(began.date(), "EUR", "USD"): dice.uniform(1.07, 1.09)})
            yield began.date()


def land_history(home: Home, offers: int, days: int) -> None:
    """Land one shop's imported price history, with a row for each offer and day up to today."""
    today = datetime.combine(datetime.now(UTC), time(), UTC)
    began, batch_id = today - timedelta(days - 1), f"{batches.timestamp(today)}-shop0"
    unread = sorted(set(STATED_FIELDS) - {"sku", "name", "price", "currency", *PRICE_NOTES})
    terms = {"batch_id": batch_id, "offers": offers, "began": began, "unread": unread}
    parts: list[Part] = []
    with _with_offers(Random(1), shops=1, sellers=1, offers=offers, days=days) as db:
        for day in range(days):
            rows = db.sql(_HISTORY.format(day=day, **terms)).to_arrow_table()
            _put_parts(home.lake, batch_id, "observations", rows, parts)
    counts = {"observations": offers * days}
    commit_crawl(home.lake, batch_id, parts, (began, today), counts, whole=False, kind="import")
    pass_gate(home.lake, batch_id, today)


def _with_offers(dice: Random, steady_shops: int = 0, **sizes: int) -> duckdb.DuckDBPyConnection:
    syllables = [a + b for a in "bcdfghklmnprstvz" for b in ("a", "e", "i", "o", "u", "ar", "en")]
    words = ["".join(dice.choices(syllables, k=dice.randint(2, 4))) for _ in range(20_000)]
    db = duckdb.connect()
    db.execute("SET enable_progress_bar = false; SET VARIABLE words = ?", [words])
    return db.execute(_OFFERS.format(steady_shops=steady_shops, **sizes))


def _shaped(rows: pa.Table, columns: pa.Schema) -> pa.Table:
    given = dict(zip(rows.column_names, rows.columns, strict=True))
    return pa.table({c: given.get(c, pa.nulls(len(rows))) for c in columns.names}).cast(columns)


def _put(lake: Lake, batch_id: str, file: str, rows: pa.Table) -> str:
    pq.write_table(rows, sink := pa.BufferOutputStream(), compression="zstd")
    lake.put(batches.key(batch_id, file), data := sink.getvalue().to_pybytes())
    return hashlib.sha256(data).hexdigest()


def _put_parts(
    lake: Lake, batch_id: str, table: schema.Table, rows: pa.Table, parts: list[Part]
) -> None:
    """Write rows, and add their files to `parts`."""
    for first in range(0, len(rows), PART_ROWS):
        file = f"{table}-{len(parts):05}.parquet"
        part = _shaped(rows.slice(first, PART_ROWS), schema.TABLES[table])
        digest = _put(lake, batch_id, file, part)
        parts.append(Part(table=table, file=file, rows=len(part), sha256=digest))


def _land(lake: Lake, crawl: pa.Table, batch_id: str, began: datetime) -> None:
    pages = crawl.filter(pc.field("status") == 200)
    parts: list[Part] = []
    _put_parts(lake, batch_id, "observations", pages, parts)
    _put_parts(lake, batch_id, "fetches", crawl, parts)
    seen, sent = len(pages), len(crawl)
    ended = began + timedelta(milliseconds=50 * sent)
    counts = {"observations": seen, "product": seen, "gone": sent - seen, "requests": sent}
    commit_crawl(lake, batch_id, parts, (began, ended), counts)
    if rejects := _shaped(pages.filter(pc.field("fault").is_valid()), schema.QUARANTINE):
        _put(lake, batch_id, "quarantine.parquet", rejects)
    pass_gate(lake, batch_id, ended, len(rejects))


def commit_crawl(
    lake: Lake,
    batch_id: str,
    parts: list[Part],
    span: tuple[datetime, datetime],
    counts: dict[str, int],
    *,
    whole: bool = True,
    kind: Literal["crawl", "import"] = "crawl",
) -> None:
    manifest = Manifest(
        batch_id=batch_id,
        site=batch_id.partition("-")[2],
        kind=kind,
        scope="site" if kind == "crawl" else kind,
        whole=whole,
        complete=whole,
        observed_from=span[0],
        observed_to=span[1],
        parts=parts,
        counts=counts,
    )
    lake.put_json(batches.key(batch_id, "manifest.json"), manifest.model_dump())


def pass_gate(lake: Lake, batch_id: str, at: datetime, quarantined: int = 0) -> None:
    """As validation would, which is not what is being measured."""
    verdict = Verdict(checked_at=at, reasons=[], quarantined=quarantined)
    lake.put_json(batches.key(batch_id, "verdict.json"), verdict.model_dump())
