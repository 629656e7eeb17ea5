"""Runs users' expectations over a batch. Only the columns that one reads are loaded for it.

It needs the view `raw`, the cards' `details`, and the rows that the row suite `rejected`. It leaves
the table `breaches`, with each row that is to be quarantined and a reason.
"""

import math
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from pricelake.core.errors import PricelakeError
from pricelake.core.offer import OFFER_FIELDS, PRICE_NOTES
from pricelake.expectations.card_details import DETAILS
from pricelake.expectations.queries import sql
from pricelake.expectations.runner import outcome
from pricelake.expectations.user_suites import UserExpectation, count_rows
from pricelake.lake.batches import Manifest
from pricelake.lake.schema import MONEY, OBSERVATIONS

ROWS_AT_ONCE = 75_000
MB_OF_A_CHUNK = 50
MAX_MB_AT_ONCE = 500
_OF_VALUES = re.compile("column_(min|max|mean|median|stdev|quantile|most_common|proportion_of_uni)")
_BOUND_OF_A_PART = {
    "expect_column_min_to_be_between": "min_value",
    "expect_column_max_to_be_between": "max_value",
    "expect_column_sum_to_be_between": "max_value",
    "expect_column_unique_value_count_to_be_between": "max_value",
    "expect_table_row_count_to_be_between": "max_value",
    "expect_column_distinct_values_to_be_in_set": "value_set",
}
"""What the whole of a shop must fail if a part of it does."""

Status = Literal["passed", "failed", "held", "warning", "skipped", "error"]


class Result(NamedTuple):
    file: str
    description: str
    status: Status
    found: str


def run(db: DuckDBPyConnection, manifest: Manifest, wanted: list[UserExpectation]) -> list[Result]:
    given = {"imported": manifest.kind == "import", "price_notes": list(PRICE_NOTES)}
    db.execute(sql("offers"), given)
    read = {column for one in wanted for column in one.columns}
    columns = "".join(f", {_selected(column, column in DETAILS)}" for column in read)
    db.execute(
        f"""CREATE TABLE checked AS
        SELECT offers.*, coalesce(list_intersect(tells, raw.unread), []) AS from_page{columns}
        FROM offers JOIN raw USING ("row")
        LEFT JOIN details ON page = if(kind = 'card', raw.url, NULL)"""
    )
    db.execute('CREATE TABLE breaches (expectation INTEGER, "row" BIGINT, reason VARCHAR)')
    results = []
    for number, one in enumerate(wanted):
        try:
            status, found = _judge(db, manifest, one, number)
        except PricelakeError as error:
            status, found = "error", f"it could not run: {error}"
        if status in ("failed", "held") and not one.is_critical:
            status = "warning"
        if status != "failed":
            db.execute("DELETE FROM breaches WHERE expectation = ?", [number])
        results.append(Result(one.file, one.description, status, found))
    return results


def _selected(column: str, or_from_page: bool = False) -> str:
    value = f"raw.{column}"
    if or_from_page:
        value = f"if(list_contains(from_page, '{column}'), details.{column}, {value})"
    # Great Expectations compares with JSON's floats, and Decimal("19.99") is not the float 19.99.
    return f"{value}{'::DOUBLE' * (OBSERVATIONS.field(column).type == MONEY)} AS {column}"


def _judge(
    db: DuckDBPyConnection, manifest: Manifest, one: UserExpectation, number: int
) -> tuple[Status, str]:
    if one.is_of_schema:
        columns = ", ".join(map(_selected, OFFER_FIELDS))
        passed = 'FROM raw ANTI JOIN rejected USING ("row")'
        # The library tells a column's type from its values.
        filled = " AND ".join(["true", *(f"{column} IS NOT NULL" for column in one.columns)])
        frame = db.sql(f"SELECT {columns} {passed} WHERE {filled} LIMIT 1").df()
        if one.columns and frame.empty and "_type" in one.type:
            return "skipped", "no row has a value"
        # It does not know pandas 3's own type of text by the name `str`.
        texts = dict.fromkeys(frame.select_dtypes("str"), object)
        return _judge_table(one.unconditional, frame.astype(texts))

    among = "NOT is_repeat" if one.is_across_rows else "true"
    where = " AND ".join([among, *(_shows(manifest, one, column) for column in one.columns)])
    size = " + ".join(["8", *(f"8 + coalesce(strlen({c}::VARCHAR), 0)" for c in one.columns)])
    [(offers, shown, megabytes, last)] = db.sql(
        f"""SELECT count(*), count(*) FILTER (shows), sum(size) FILTER (shows) / 1e6, max("row")
        FROM (SELECT "row", {where} AS shows, {size} AS size FROM checked WHERE {among})"""
    ).fetchall()
    if one.columns and not shown:
        return "skipped", f"no row shows {' and '.join(one.columns)}"
    if one.is_across_rows and (megabytes or 0) > MAX_MB_AT_ONCE:
        return "held", f"its columns are over the limit of {MAX_MB_AT_ONCE} MB, so it did not run"

    def frames(step: int) -> Iterator[pd.DataFrame]:
        query = f"""SELECT {", ".join(['"row"', *one.columns])} FROM checked
            WHERE {where} AND "row" >= $1 AND "row" < $1 + $2 ORDER BY 1"""
        for start in range(0, (last or 0) + 1, step):
            yield db.execute(query, [start, step]).df().set_index("row").rename_axis(None)

    step = (last or 0) + 1
    if not one.is_across_rows:
        step = min(ROWS_AT_ONCE, math.ceil(step * MB_OF_A_CHUNK / megabytes))
    chunks = frames(step)
    if one.is_of_rows:
        status, found = _judge_rows(db, one, number, chunks)
    else:
        is_refresh = manifest.kind == "crawl" and not manifest.counts.get("walks")
        is_part = "budget" in manifest.counts or (is_refresh and shown < 0.9 * offers)
        status, found = _judge_aggregate(one, next(chunks), is_part)
    if shown < offers:
        found += f", leaving out {offers - shown:,} whose source does not show the field"
    return status, found


def _shows(manifest: Manifest, one: UserExpectation, column: str) -> str:
    """A card may not show a field, nor a file have its column. That is no missing value."""
    shows = f"({column} IS NOT NULL OR NOT list_contains(unread, '{column}'))"
    if manifest.kind == "import":  # An unreadable cell of a column that it does have is one.
        return f"(SELECT bool_or({shows}) FROM checked)"
    # Two cards that took a SKU from one page are no duplicates.
    joint = "AND NOT" if one.is_across_rows else "OR"
    return f"({shows} {joint} list_contains(from_page, '{column}'))"


def _judge_rows(
    db: DuckDBPyConnection, one: UserExpectation, number: int, chunks: Iterator[pd.DataFrame]
) -> tuple[Status, str]:
    """`mostly` is a share of the whole batch, so each chunk is run without it."""
    strict, judged, failed = one.expectation.copy(update={"mostly": 1}), 0, 0
    for frame in chunks:
        if frame.empty:
            continue
        result = outcome(strict, frame).result
        judged += result.get("element_count", 0) - (result.get("missing_count") or 0)
        rows = result.get("unexpected_index_list")
        if rows and (total := getattr(strict, "sum_total", None)) is not None:
            sums = frame.loc[rows, strict.column_list].sum(axis=1).round(MONEY.scale)
            rows = sums.index[sums != total].tolist()  # As floats, they may be a hair off.
        if not rows:
            continue
        failed += len(rows)
        values = frame.loc[rows, one.columns].to_dict("records")
        reasons = [f"{one.file}: {one.description} ({_described(row)})" for row in values]
        db.register("failed", pd.DataFrame({"row": rows, "reason": reasons}))
        repeats = "offer" if one.is_across_rows else '"row"'
        db.execute(
            f"""INSERT INTO breaches SELECT ?, same."row", reason
            FROM failed JOIN offers USING ("row")
            JOIN offers same ON same.{repeats} = offers.{repeats}""",
            [number],
        )
    found = f"{failed:,} of {judged:,} rows fail"
    if not failed:
        return "passed", found
    if (judged - failed) / judged >= one.expectation.mostly:
        return "passed", f"{found}, which `mostly` allows"
    return "failed", found


def _judge_aggregate(
    one: UserExpectation, frame: pd.DataFrame, is_part: bool
) -> tuple[Status, str]:
    expectation = one.expectation
    if one.condition and "row_count" not in one.type and not count_rows(one.condition, frame):
        return "skipped", "no row meets its condition"
    if _OF_VALUES.search(one.type):
        filled = frame[frame[expectation.column].notna()]
        if not (values := count_rows(one.condition, filled)):
            return "skipped", "no row has a value"
        if values == 1 and "stdev" in one.type:
            return "skipped", "only one row has a value"
    if not is_part:
        return _judge_table(expectation, frame)
    bound = _BOUND_OF_A_PART.get(one.type, "")
    if getattr(expectation, bound, None) is None:
        return "skipped", "this crawl saw only part of the shop"
    dropped = {"min_value": {"max_value": None}, "max_value": {"min_value": None}}.get(bound)
    status, found = _judge_table(expectation.copy(update=dropped), frame)
    return status, f"{found} in part of the shop, so only `{bound}` counts"


def _judge_table(expectation: Any, frame: pd.DataFrame) -> tuple[Status, str]:
    ran = outcome(expectation, frame)
    value, success = ran.result.get("observed_value"), ran.success
    if isinstance(value, float):
        # As floats, amounts of 0.10 and 0.20 add up to more than 0.30.
        for side in ("min", "max"):
            bound = getattr(expectation, f"{side}_value", None)
            if isinstance(bound, int | float) and math.isclose(value, bound, rel_tol=1e-13):
                success = not getattr(expectation, f"strict_{side}", False)
    if strays := ran.result.get("partial_unexpected_list"):
        found = f"found {_shown(strays)}"
    elif absent := ran.result.get("partial_missing_list"):
        found = f"did not find {_shown(absent)}"
    elif value is None:
        found = "as expected" if success else "not as expected"
    else:
        found = f"found {_shown(value)}"
    return "passed" if success else "held", found


def _described(row: dict[str, Any]) -> str:
    return ", ".join(f"{column} is {_shown(value)}" for column, value in row.items())


def _shown(value: Any) -> str:
    if pd.isna(value) is True:
        return "empty"
    return f"{value:.15g}" if pd.api.types.is_number(value) else f"{value!r:.200}"
