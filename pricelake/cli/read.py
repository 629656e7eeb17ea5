"""Commands that read the warehouse."""

from pathlib import Path

import click

from lake.home import Home
from pricelake import terminal
from pricelake.warehouse import Warehouse

commands = click.Group()


@commands.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, default=10, show_default=True, help="How many products.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list of products.")
@click.pass_obj
def search(home: Home, query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find products, each with its best price and offers."""
    with Warehouse(home) as warehouse:
        products = warehouse.search(" ".join(query), limit)
    if as_json:
        click.echo(terminal.to_json(products))
    elif products:
        terminal.print_products(products)
    else:
        click.echo("No product matches.", err=True)


@commands.command()
@click.argument("table")
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "json", "parquet"]),
    help="Default: as the file's name ends, or else csv.",
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: stdout."
)
@click.pass_obj
def export(home: Home, table: str, form: str | None, output: Path | None) -> None:
    """Write out a table of the warehouse."""
    from pricelake.export import export

    ending = output.suffix.lower()[1:] if output else ""
    with Warehouse(home) as warehouse:
        export(
            warehouse, table, form or (ending if ending in ("json", "parquet") else "csv"), output
        )


@commands.command()
@click.pass_obj
def status(home: Home) -> None:
    """Show each site's health, and what needs a decision."""
    from pricelake.status import print_status

    print_status(home.make())
