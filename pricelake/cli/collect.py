"""Commands that change the lake or the warehouse."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from pricelake import pipeline
from pricelake.cli import terminal
from pricelake.core.errors import Damaged, PricelakeError
from pricelake.lake.home import Home

commands = click.Group()
no_build_option = click.option("--no-build", is_flag=True, help="Leave the warehouse as it is.")


@commands.command()
@click.argument("url")
@click.option("--name", help="The site's name. Default: from its host.")
@click.option("--currency", help="ISO 4217 code, for prices that name none.")
@click.option(
    "--delay",
    type=float,
    metavar="SECONDS",
    help="Between requests. Default: 1. Use 0 only on a shop of your own.",
)
@click.option(
    "--query",
    "queries",
    multiple=True,
    metavar="WORDS",
    help="Track the shop's search results for these words. May be repeated.",
)
@click.option("--render", is_flag=True, help="Run the pages' scripts, in Chromium.")
@click.pass_obj
def add(home: Home, /, url: str, **options: Any) -> None:
    """Probe a shop, write its site file and show a few offers."""
    from pricelake.spiders.add_site import add_site

    added = add_site(home, url, **options)
    click.echo(f"Added {added.name}: {added.path}\n")
    terminal.print_offers(added.offers)
    click.echo(f"\n{added.advice or f'Next: pricelake run {added.name}'}")


@commands.command()
@click.argument("sites", nargs=-1, metavar="[SITE]...")
@click.option("--full", is_flag=True, help="Walk the whole of each site, where a refresh would do.")
@no_build_option
@click.pass_obj
def run(home: Home, sites: tuple[str, ...], full: bool, no_build: bool) -> None:
    """Crawl, validate and build, with no scheduler.

    Takes every site unless some are named. A site that fails or is held stops no other, and makes
    the exit status 1.
    """
    from pricelake.config.sites import load_site, site_files

    if not (names := sites or tuple(site_files(home.make()))):
        raise PricelakeError("There is no site to crawl. Add one with `pricelake add URL`.")
    for name in set(names) - set(site_files(home)):
        load_site(home, name)  # Refuses a mistyped name before any crawl begins.
    problems = pipeline.validate_pending(home)  # First, so that the crawls know what they found.
    for name in dict.fromkeys(names):
        try:
            if sites or load_site(home, name).start_urls:
                _validate(home, pipeline.crawl(home, name, full))
        except PricelakeError as error:
            problems.append(error)
    finish(home, problems, build=not no_build)


@commands.command()
@click.argument("site")
@click.option(
    "--query", "queries", multiple=True, metavar="WORDS", help="In place of the usual queries."
)
@click.option("--max-pages", default=30, type=click.IntRange(1), help="Requests. Default: 30.")
@click.pass_obj
def trace(home: Home, site: str, queries: tuple[str, ...], max_pages: int) -> None:
    """Run a site's flow step by step, and write nothing."""
    from pricelake.spiders.crawl import trace

    report = trace(home, site, queries, max_pages)
    terminal.print_offers(report.samples)
    click.echo("\n".join([str(report), *report.notes]))
    if fault := report.error or report.blocked:
        raise PricelakeError(f"The trace stopped: {fault}")


def _mapping(context: click.Context, option: click.Parameter, pairs: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as FIELD=HEADER, such as price='Net EUR'.")
    return dict(pair.split("=", 1) for pair in pairs)


@commands.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--site", required=True, help="The shop whose prices these are.")
@click.option("--currency", help="ISO 4217 code, for rows that name none.")
@click.option("--locale", help="Such as de_DE, for numbers and dates that read two ways.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADER",
    callback=_mapping,
    help="Which header holds a field. May be repeated.",
)
@click.option(
    "--observed-at",
    type=datetime.fromisoformat,
    metavar="TIME",
    help="ISO date or time, for rows that give none. Default: now.",
)
@click.option("--complete", is_flag=True, help="Delist what earlier files had and this one lacks.")
@no_build_option
@click.pass_obj
def import_(home: Home, /, file: Path, site: str, no_build: bool, **options: Any) -> None:
    """Land a price list or catalogue as a batch, then build."""
    problems = []
    try:
        _validate(home, pipeline.import_file(home.make(), file, site, **options))
    except (pipeline.BatchHeld, Damaged) as error:
        problems.append(error)
    finish(home, problems, build=not no_build)


@commands.command()
@click.option("--full", is_flag=True, help="Remake it from the lake, even if nothing has changed.")
@click.pass_obj
def build(home: Home, full: bool) -> None:
    """Build the warehouse from the clean batches."""
    finish(home.make(), full=full)


@commands.command()
@click.argument("batch")
@click.pass_obj
def accept(home: Home, batch: str) -> None:
    """Release a held or retracted batch, then build."""
    pipeline.accept(home.make(), batch)
    finish(home)


@commands.command()
@click.argument("batch")
@click.pass_obj
def retract(home: Home, batch: str) -> None:
    """Withdraw a wrong batch, then build."""
    pipeline.retract(home.make(), batch)
    finish(home)


def _validate(home: Home, batch_id: str) -> None:
    from pricelake.lake import batches

    pipeline.validate(home, batch_id)
    batch = batches.find(home.lake, batch_id)
    if batch.status != "published" or not batch.verdict:
        click.echo(f"{batch_id}: {batch.reason}")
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
        try:
            pipeline.build(home, full)
            pipeline.alert(home)
        except PricelakeError as error:
            problems.append(error)
    if problems:
        raise PricelakeError("\n\n".join(dict.fromkeys(map(str, problems))))
