"""The warehouse's tables as they are to be in Postgres, from the warehouse's own catalogue."""

import re
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from pricelake.config.postgres import SyncOptions

_CATALOGUE = """
    SELECT schema_name, table_name, t.comment,
        list((column_name, data_type, c.comment) ORDER BY column_index)
    FROM (
        SELECT database_name, schema_name, table_name, comment FROM duckdb_tables()
        UNION ALL SELECT database_name, schema_name, view_name, comment FROM duckdb_views()
    ) t JOIN duckdb_columns() c USING (database_name, schema_name, table_name)
    WHERE database_name = current_database() AND schema_name IN ('main', 'custom')
    GROUP BY ALL ORDER BY schema_name DESC, table_name"""

_TEXT = "replace({}::VARCHAR, chr(0), chr(65533))"  # Postgres cannot store a NUL.
# Postgres counts from the year 2000, and its infinities are an integer's extremes.
_DAYS = """CASE {0} WHEN 'infinity' THEN 2147483647 WHEN '-infinity' THEN -2147483648
    ELSE {0} - DATE '2000-01-01' END::INTEGER"""
_MICROSECONDS = """CASE {0} WHEN 'infinity' THEN 9223372036854775807
    WHEN '-infinity' THEN -9223372036854775808 ELSE epoch_us({0}) - 946684800000000 END::BIGINT"""
_TYPES = {
    "BOOLEAN": ("boolean", "{}"),
    "U?TINYINT|SMALLINT": ("smallint", "{}::SMALLINT"),
    "USMALLINT|INTEGER": ("integer", "{}::INTEGER"),
    "UINTEGER|BIGINT": ("bigint", "{}::BIGINT"),
    "UBIGINT|U?HUGEINT": ("numeric(38,0)", "{}::DECIMAL(38,0)"),
    r"DECIMAL(\(\d+,\d+\))": (r"numeric\1", "{}"),
    "FLOAT": ("real", "{}"),
    "DOUBLE": ("double precision", "{}"),
    "DATE": ("date", _DAYS),
    "TIME": ("time without time zone", "{}"),
    "TIMESTAMP(_S|_MS|_NS)?": ("timestamp without time zone", _MICROSECONDS),
    "TIMESTAMP WITH TIME ZONE": ("timestamp with time zone", _MICROSECONDS),
    "INTERVAL": ("interval", "{}"),
    "BLOB": ("bytea", "{}"),
    "UUID": ("uuid", "unhex(replace({}::VARCHAR, '-', ''))"),
    r"JSON|(STRUCT|MAP|UNION)\(.*|.*\]": ("json", "to_json({})::VARCHAR"),
}
"""By DuckDB's type: the type as Postgres prints it, and SQL for a value in its binary form."""


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    comment: str | None
    value: str
    """In DuckDB's SQL."""


@dataclass(frozen=True)
class Table:
    schema: str
    name: str
    comment: str | None
    columns: list[Column]
    query: str
    is_model: bool


def quoted(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def wanted_tables(db: DuckDBPyConnection, options: SyncOptions) -> list[Table]:
    """A model goes only if asked for: it may hold secrets that no comment marks, such as terms."""

    def may_go(comment: str | None) -> bool:
        return options.private or not (comment or "").endswith("Private.")

    tables = []
    for schema, name, comment, described in db.execute(_CATALOGUE).fetchall():
        is_model = schema == "custom"
        is_asked = not is_model or options.private or name in options.models
        columns = [_column(*one) for one in described if may_go(one[2])]
        if not (is_asked and may_go(comment) and columns):
            continue
        values = ", ".join(f"{column.value} AS {quoted(column.name)}" for column in columns)
        query = f"SELECT {values} FROM {quoted(schema, name)}"
        target = options.custom_schema if is_model else options.schema_name
        tables.append(Table(target, shortened(name), comment, columns, query, is_model))
    return tables


def shortened(name: str) -> str:
    """As Postgres cuts a name."""
    return name.encode()[:63].decode(errors="ignore")


def _column(name: str, duckdb_type: str, comment: str | None) -> Column:
    postgres_type, value = _converted(duckdb_type)
    return Column(shortened(name), postgres_type, comment, value.format(quoted(name)))


def _converted(duckdb_type: str) -> tuple[str, str]:
    if duckdb_type.endswith("[]"):
        item_type, item = _converted(duckdb_type[:-2])
        if item_type != "json" and not item_type.endswith("[]"):
            return f"{item_type}[]", f"list_transform({{}}, lambda item: {item.format('item')})"
    for pattern, (postgres_type, value) in _TYPES.items():
        if found := re.fullmatch(pattern, duckdb_type, re.DOTALL):
            return found.expand(postgres_type), value
    return "text", _TEXT
