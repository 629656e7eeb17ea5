"""Bring some of a stored table's rows up to date, and write only what differs.

DuckDB stores each column of each group of rows on its own. An update writes again the columns that
it names, a deletion only a note, and an insertion the table's last group.
"""

from duckdb import DuckDBPyConnection

from pricelake.transforms.mart_files import Table

ROW_GROUP = 32_768
"""A quarter of DuckDB's usual size, so that a few new rows cost less."""
_UPDATES_AT_ONCE = 500_000
"""DuckDB holds updated values in memory until a checkpoint."""


def replace_rows(db: DuckDBPyConnection, table: Table, condition: str, rows: str) -> bool:
    """Put `rows` in the place of the table's that fit a condition. Say if that changed it."""
    stored, order = f"warehouse.{table.name}", ", ".join(table.order)
    [(size,)] = db.execute(f"SELECT count(*) FROM {stored}").fetchall()
    if not size:
        return db.execute(f"INSERT INTO {stored} FROM {rows} ORDER BY {order}").fetchall() != [(0,)]

    keys = [f'"{term.split()[0]}"' for term in table.order]
    columns = [f'"{column}"' for column in db.sql(f"FROM {stored}").columns]
    values = [column for column in columns if column not in keys]
    db.execute(_differences(f"(FROM {stored} WHERE {condition})", rows, keys, values))
    sums = "".join(f", count_if(differs_{n} AND NOT moves)" for n in range(len(values)))
    [(changes, moves, *counts)] = db.execute(
        f"SELECT count(*), count_if(moves){sums} FROM differences"
    ).fetchall()
    if not changes:
        return False

    appends = table.appends and size > ROW_GROUP
    same_key = " AND ".join(f"t.{k} IS NOT DISTINCT FROM d.key_{n}" for n, k in enumerate(keys))
    # To update a column writes all of it again, so a few rows are cheaper to move to the end.
    rare = [n for n, count in enumerate(counts) if appends and 0 < count * len(columns) < size]
    moved = " OR ".join(["moves", *(f"differs_{n}" for n in rare)])
    for start in range(0, changes, _UPDATES_AT_ONCE):
        if start:
            db.execute("CHECKPOINT warehouse")
        some = f"rowid BETWEEN {start} AND {start + _UPDATES_AT_ONCE - 1} AND NOT ({moved})"
        for n in (n for n, count in enumerate(counts) if count and n not in rare):
            db.execute(f"""
                UPDATE {stored} t SET {values[n]} = value_{n}
                FROM (FROM differences WHERE differs_{n} AND {some}) d
                WHERE {same_key} AND ({condition})""")
    if moves or rare:
        these = f"(FROM differences WHERE {moved}) d"
        db.execute(f"""
            DELETE FROM {stored} t USING {these} WHERE {same_key} AND ({condition});
            CREATE TEMP TABLE added AS FROM {rows} t SEMI JOIN {these} ON {same_key}""")
        if not appends:
            place = _sort_key(table.order)
            later = f"FROM {stored} WHERE {place} > getvariable('first_added')"
            db.execute(f"SET VARIABLE first_added = (SELECT min({place}) FROM added)")
            db.execute(f"INSERT INTO added {later}; DELETE {later}")
        db.execute(f"INSERT INTO {stored} FROM added ORDER BY {order}; DROP TABLE added")
    return True


def _differences(old: str, new: str, keys: list[str], values: list[str]) -> str:
    """Each key whose rows differ. It `moves` if it is new or gone, or has several rows."""
    listed = ", ".join(keys)
    named = ", ".join(f"coalesce(o.{key}, n.{key}) AS key_{at}" for at, key in enumerate(keys))
    compared = "".join(
        f", o.{value} IS DISTINCT FROM n.{value} AS differs_{at}"
        f", if(differs_{at} AND NOT moves, n.{value}, NULL) AS value_{at}"
        for at, value in enumerate(values)
    )
    repeated = " UNION ".join(
        f"SELECT {listed} FROM {rows} GROUP BY ALL HAVING count(*) > 1" for rows in (old, new)
    )
    flags = "".join(f", false AS differs_{at}" for at in range(len(values)))
    return f"""
        CREATE OR REPLACE TEMP TABLE differences AS
        FROM (
            SELECT {named}, o.is_there IS NULL OR n.is_there IS NULL AS moves {compared}
            FROM (SELECT *, true AS is_there FROM {old}) o
            FULL JOIN (SELECT *, true AS is_there FROM {new}) n
                ON {" AND ".join(f"o.{key} IS NOT DISTINCT FROM n.{key}" for key in keys)}
        )
        WHERE {" OR ".join(["moves", *(f"differs_{at}" for at in range(len(values)))])}
        UNION ALL BY NAME
        SELECT *, true AS moves {flags}
        FROM ({repeated}) AS repeated ({", ".join(f"key_{at}" for at in range(len(keys)))})"""


def _sort_key(order: tuple[str, ...]) -> str:
    parts = []
    for column, *words in map(str.split, order):
        direction, nulls = "DESC" if "DESC" in words else "ASC", "FIRST" * ("FIRST" in words)
        parts.append(f"\"{column}\", '{direction} NULLS {nulls or 'LAST'}'")
    return f"create_sort_key({', '.join(parts)})"
