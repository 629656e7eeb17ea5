"""`pricelake superset`: a dashboard to import into Superset."""

from pathlib import Path

import click

from pricelake.cli import options
from pricelake.cli.options import commands
from pricelake.lake.home import Home


@commands.command()
@options.output("Default: dashboard.zip.")
@click.option("--postgres", metavar="URL", help="Read the copy that `sync` keeps, not the home.")
@click.option("--schema", help="The schema of that copy. Default: pricelake.")
def superset(home: Home, output: Path | None, postgres: str | None, schema: str | None) -> None:
    """Write a dashboard of your prices, to import into Superset."""
    from pricelake.config import yaml_file
    from pricelake.config.postgres import SyncOptions
    from pricelake.pricing import table_files
    from pricelake.superset import bundle, connections

    if postgres is not None:
        copy = yaml_file.check("superset", SyncOptions, {"schema": schema})
        connection = connections.postgres_copy(postgres, copy.schema_name)
    elif schema:
        raise click.UsageError("--schema names a schema in Postgres, so give --postgres too.")
    else:
        connection = connections.write_views(home)
    output = output or Path("dashboard.zip")
    with table_files.whole(output, "zip") as path:
        bundle.write_bundle(path, connection)
    click.echo(f"Wrote {output}. Import it on Superset's page Dashboards.", err=True)
