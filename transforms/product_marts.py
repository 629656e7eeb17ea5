"""The marts whose rows each belong to one product, made only for the products that have changed.

Their scripts run in a session that can read nothing but the database `inputs`. All that goes into
it also goes into a digest for each product, so a product whose digest holds has its old rows.
"""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from pricelake.lake import watchlist
from pricelake.lake.schema import MONEY
from pricelake.transforms.build_files import TEMPORARY, BuildFiles, of_table
from pricelake.transforms.link_tree import link_tree
from pricelake.transforms.mart_files import Table, build_order, script
from pricelake.transforms.own_catalogue import read_costs, view_decimals
from pricelake.transforms.plan import MOST_PARTS
from pricelake.transforms.prices import prepare_prices, read_packs
from pricelake.transforms.repricing import view_rules
from pricelake.transforms.unchanged import make_if_changed
from pricelake.transforms.workspace import Workspace

logger = logging.getLogger(__name__)

_FUNCTIONS = (link_tree, read_costs, read_packs, view_decimals, view_rules)
"""What a script's `depends_on` may name besides other scripts."""
_INPUTS, _ROWS = f"{TEMPORARY}/inputs", f"{TEMPORARY}/rows"
_DIGESTS = pa.schema({"product_id": pa.int64(), "digest": pa.uint64()})
_SUMMARIES = pa.schema(
    {"product_id": pa.int64(), "until": pa.date32(), "digest": pa.uint64(), "days": pa.int64()}
    | {"low": MONEY, "high": MONEY}
)
_SHARED = """
    SELECT schema_name || '.' || table_name FROM duckdb_tables()
    WHERE database_name = 'inputs' ORDER BY ALL"""
_BY_PRODUCT = """
    SELECT view_name[7:] FROM duckdb_views() WHERE starts_with(view_name, 'input_') ORDER BY ALL"""
_CATEGORY_INPUTS = (
    "SELECT offer_id, site, category, status FROM offer_states",
    *("FROM offer_products", "FROM category_renames"),
)
# A part takes the touched products of a range of ids.
_OWNER_PARTS = """
    CREATE TEMP TABLE owner_parts AS
    SELECT owner, ((sum(count(*)) OVER (ORDER BY owner) - count(*)) // {size})::INTEGER AS part
    FROM owners WHERE owner IN (FROM touched) GROUP BY owner"""


def one_if_large(files: BuildFiles) -> int:
    """Offers that fit in one part are left to `build_marts`, which hands nothing over."""
    return int(files.rows("steps/offer_products") > files.plan.part_offers)


def count_parts(files: BuildFiles) -> int:
    return files.rows(f"{TEMPORARY}/product_parts")


def touched_products(work: Workspace) -> None:
    """Find them, and save their inputs in the order of the parts."""
    work.share_memory()
    work.db.execute("CREATE SCHEMA work")
    make_shared(work)
    _find_touched(work)
    offers = work.count("owners WHERE owner IN (FROM touched)")
    size = max(work.plan.part_offers, math.ceil(offers / MOST_PARTS))
    work.db.execute(_OWNER_PARTS.format(size=size))
    for table in _names(work, _SHARED):
        work.save(table, f"FROM inputs.{table}", f"{_INPUTS}/shared")
    for table in _names(work, _BY_PRODUCT):
        rows = f"SELECT * EXCLUDE (owner) FROM input_{table} JOIN owner_parts USING (owner)"
        work.save(f"main.{table}", f"{rows} ORDER BY part", f"{_INPUTS}/by_product")
    parts = "FROM range((SELECT coalesce(max(part), 0) + 1 FROM owner_parts))"
    work.save("product_parts", parts, TEMPORARY)
    work.save("touched", folder=TEMPORARY)


def product_marts(work: Workspace) -> None:
    work.share_memory()
    attach_empty(work, "inputs")
    _load_inputs(work, work.part)
    _run_scripts(work, "staged")
    for table in product_tables():
        work.save(f"{table.name}/{work.part}", f"FROM staged.{table.name}", _ROWS)


def product_tables() -> list[Table]:
    return [table for name in build_order().by_product for table in script(name).tables]


def make_shared(work: Workspace) -> None:
    """Make what is the same for all products, in the database in use and in `inputs`."""
    work.load("offer_states", "spans", "offer_products", "offer_aliases", "product_aliases")
    work.load("offer_brands", "offer_barcodes", "brand_spellings", "match_outcomes")
    prepare_prices(work)
    watches = [watch.model_dump() for watch in work.plan.watches]
    work.db.register("watches", pa.Table.from_pylist(watches, watchlist.SCHEMA))
    attach_empty(work, "inputs")
    _run(work, build_order().shared)


def new_rows(work: Workspace) -> Iterator[tuple[Table, str]]:
    """See `touched`, and yield each table with its rows for those products.

    The scripts of a full build run in the warehouse itself, which makes its tables and comments.
    """
    if count_parts(work.files):
        work.view("touched", [*of_table(work.files.own, f"{TEMPORARY}/touched").values()])
        if not work.plan.base:
            _load_inputs(work, None)
            _run_scripts(work, "warehouse")
        for table in product_tables():
            work.view("new_rows", [*of_table(work.files.own, f"{_ROWS}/{table.name}").values()])
            yield table, "new_rows"
    elif _find_touched(work) or not work.plan.base:
        for name in _names(work, _BY_PRODUCT):
            rows = f"SELECT * EXCLUDE (owner) FROM input_{name} WHERE owner IN (FROM touched)"
            work.db.execute(f"CREATE TABLE inputs.{name} AS {rows}")
        _run_scripts(work, "staged" if work.plan.base else "warehouse")
        for table in product_tables() if work.plan.base else ():
            yield table, f"staged.{table.name}"
    work.db.execute("DETACH DATABASE IF EXISTS staged; DETACH DATABASE IF EXISTS inputs")


def attach_empty(work: Workspace, database: str) -> None:
    work.db.execute(f"ATTACH ':memory:' AS {database}; CREATE SCHEMA {database}.work")


def _find_touched(work: Workspace) -> int:
    # Prices expire by the day, so no mart depends on the hour of its build.
    variables = [
        f"date_trunc('day', getvariable('{name}')) AS {name}"
        if name == "as_of"
        else f"getvariable('{name}') AS {name}"
        for name in _names(work, "SELECT name FROM duckdb_variables() ORDER BY name")
    ]
    work.db.execute(f"CREATE TABLE inputs.variables AS SELECT {', '.join(variables)}")
    # A text tells NULL from an empty list, as a hash does not.
    sums = [f"(SELECT sum(hash(t::VARCHAR)) FROM inputs.{t} t)" for t in _names(work, _SHARED)]
    [(shared,)] = work.rows(f"SELECT hash({', '.join(sums)})")
    categories = ["sql/prices/category_key", "sql/prices/categories"]
    make_if_changed(work, ["product_categories"], _CATEGORY_INPUTS, lambda: _run(work, categories))
    work.run("sql/inputs/by_product")
    work.load("offer_digests")
    rows = " UNION ALL ".join(
        f"SELECT owner, hash('{name}', *COLUMNS(*)) FROM input_{name}"
        for name in _names(work, _BY_PRODUCT)
        if name not in ("offer_states", "spans")
    )
    work.load_base("product_digests", schema=_DIGESTS)
    work.run("sql/inputs/touched", rows=rows, shared=f"{shared}::UBIGINT")
    work.save("product_digests")
    logger.info("Making the marts of %d products", touched := work.count("touched"))
    return touched


def _load_inputs(work: Workspace, part: int | None) -> None:
    """With no part, the products' tables are empty."""
    for name, key in of_table(work.files.own, _INPUTS).items():
        *_, kind, table = name.removesuffix(".parquet").split("/")
        work.view("saved", [key])
        rows = "FROM saved"
        if kind == "by_product":
            rows = f"SELECT * EXCLUDE (part) {rows} WHERE part = {-1 if part is None else part}"
        work.db.execute(f"CREATE OR REPLACE TABLE inputs.{table} AS {rows}")


def _run_scripts(work: Workspace, database: str) -> None:
    if database == "staged":
        attach_empty(work, database)
    with _session(work, database) as apart:
        apart.load_base("day_summaries", schema=_SUMMARIES)
        apart.makes_comments = database == "warehouse"
        _run(apart, build_order().by_product)
    work.db.execute("DETACH inputs")


@contextmanager
def _session(work: Workspace, database: str) -> Iterator[Workspace]:
    with work.another_session() as apart:
        schemas = f"{database}.main,{database}.work,inputs.main,inputs.work"
        apart.db.execute(f"SET search_path = '{schemas}'")
        for name in apart.db.sql("FROM variables").columns:
            apart.db.execute(f"SET VARIABLE {name} = (SELECT {name} FROM variables)")
        apart.run("sql/macros")
        yield apart


def _run(work: Workspace, steps: list[str]) -> None:
    functions = {function.__name__: function for function in _FUNCTIONS}
    for step in steps:
        work.run(step) if "/" in step else functions[step](work)


def _names(work: Workspace, query: str) -> list[str]:
    return [name for (name,) in work.rows(query)]
