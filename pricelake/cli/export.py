"""`pricelake export`: a table of the warehouse as a CSV, JSON or Parquet file."""

import re
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path

import click

import pricelake
from pricelake.cli.options import commands
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home

_OPTIONS = {
    "csv": "FORMAT csv, HEADER",
    "json": "FORMAT json, ARRAY true",
    "parquet": "FORMAT parquet, COMPRESSION zstd",
}


def _file(context: click.Context, option: click.Parameter, text: str | None) -> Path | None:
    """A URL may hold a password, so the error quotes only its scheme."""
    if url := re.match(r"\s*([a-z][a-z0-9+.:-]+)://", text or "", re.IGNORECASE):
        raise click.BadParameter(
            f"export writes local files, and cannot write to a {url[1]}:// URL. "
            "Give a file name, such as offers.csv."
        )
    return None if text is None else Path(text)


@commands.command()
@click.argument("table")
@click.option(
    "--format",
    "form",
    type=click.Choice(list(_OPTIONS)),
    help="Default: as the file's name ends; csv on stdout.",
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False), callback=_file, help="Default: stdout."
)
def export(home: Home, table: str, form: str | None, output: Path | None) -> None:
    """Write out a table of the warehouse."""
    form = form or (output and output.suffix.lower()[1:]) or "csv"
    if form not in _OPTIONS:
        raise click.UsageError(
            f"Cannot write a .{form} file. End its name in .csv, .json or .parquet, "
            "or give --format."
        )
    with pricelake.connect(home) as warehouse:
        _write(warehouse, table, form, output)


def _write(warehouse: "pricelake.Warehouse", table: str, form: str, output: Path | None) -> None:
    """Write to a file, which appears only once it is whole, or else to standard output."""
    from pricelake.lake.scratch import scratch_folder
    from pricelake.lake.storage import replacing

    # A link, a pipe or a device must be written to, not replaced.
    if output and not output.is_symlink() and (output.is_file() or not output.exists()):
        with replacing(output) as partial:
            _copy(warehouse, table, form, partial)
        return
    if not output and form == "parquet" and sys.stdout.isatty():
        raise PricelakeError("Parquet is not text. Give a file with -o, or pipe the output.")
    with scratch_folder() as scratch:
        _copy(warehouse, table, form, path := scratch / "export")
        target = output.open("wb") if output else nullcontext(sys.stdout.buffer)
        with target as file, path.open("rb") as source:
            shutil.copyfileobj(source, file)


def _copy(warehouse: "pricelake.Warehouse", table: str, form: str, path: Path) -> None:
    columns = warehouse.sql(
        "SELECT table_name, column_name, data_type FROM duckdb_columns()"
        " WHERE database_name = 'warehouse' AND schema_name = 'main' ORDER BY column_index"
    )
    tables = sorted({column["table_name"] for column in columns})
    if table not in tables:
        raise PricelakeError(f"There is no table {table!r}. The tables are: {', '.join(tables)}.")
    cells = ", ".join(
        _cell(f'"{column["column_name"]}"', column["data_type"], form)
        for column in columns
        if column["table_name"] == table
    )
    warehouse.sql(f"COPY (SELECT {cells} FROM {table}) TO ? ({_OPTIONS[form]})", [str(path)])


def _cell(column: str, kind: str, form: str) -> str:
    if form == "csv" and kind == "VARCHAR":
        # A spreadsheet would run a shop's text as a formula if it began with one of these.
        return rf"regexp_replace({column}, '^\s*[=+@\t\r-]', '''\0') AS {column}"
    if form != "parquet" and kind == "TIMESTAMP":
        return f"strftime({column}, '%Y-%m-%dT%H:%M:%S.%fZ') AS {column}"
    if form == "json" and kind.startswith("DECIMAL"):
        return f"{column}::VARCHAR::JSON AS {column}"  # Exact digits, not a float's.
    return column
