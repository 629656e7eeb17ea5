"""Commands that decide on batches, build the warehouse and maintain the lake."""

from collections.abc import Iterable

import click

from pricelake import pipeline
from pricelake.cli.options import commands
from pricelake.core.errors import PricelakeError, collecting
from pricelake.lake.home import Home


@commands.command()
@click.option("--full", is_flag=True, help="Remake it from the lake, even if nothing has changed.")
def build(home: Home, full: bool) -> None:
    """Build the warehouse from the clean batches."""
    finish(home.make(), full=full)


@commands.command()
@click.argument("batch")
def accept(home: Home, batch: str) -> None:
    """Release a held or retracted batch, then build."""
    pipeline.accept(home.make(), batch)
    finish(home)


@commands.command()
@click.argument("batch")
def retract(home: Home, batch: str) -> None:
    """Withdraw a wrong batch, then build."""
    pipeline.retract(home.make(), batch)
    finish(home)


@commands.command()
def maintain(home: Home) -> None:
    """Pack the lake's small files, and delete what has expired."""
    from pricelake import maintenance

    report = maintenance.maintain(home.make())
    click.echo(report)
    report.check()


def validate(home: Home, batch_id: str) -> None:
    """Validate a batch, and print how many of its rows are good."""
    from pricelake.lake import catalogue

    pipeline.validate(home, batch_id)
    batch = catalogue.find(home.lake, batch_id)
    if batch.status != "published" or not batch.verdict:
        click.echo(f"{batch_id}: {batch.reason}")
        return
    if batch.manifest.scope == "costs":
        click.echo(f"{batch_id}: the costs of {batch.manifest.counts['costs']} rows are kept")
        return
    rows, rejected = batch.manifest.counts["observations"], batch.verdict.quarantined
    where = f", {rejected} in quarantine (`pricelake export quarantine`)" if rejected else ""
    click.echo(f"{batch_id}: {rows - rejected} of {rows} rows are good{where}")


def finish(
    home: Home, problems: Iterable[PricelakeError] = (), *, build: bool = True, full: bool = False
) -> None:
    """Publish what is good, and only then fail for what is not."""
    problems = list(problems)
    if build:
        problems += pipeline.validate_pending(home)
        with collecting(problems):
            pipeline.build(home, full)
            pipeline.alert(home)
    if problems:
        raise PricelakeError("\n\n".join(dict.fromkeys(map(str, problems))))
