"""Commands that land batches: by crawling, importing or replaying."""

from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

import click

from pricelake import corrections, pipeline
from pricelake.cli import options, terminal
from pricelake.cli.build import finish, validate
from pricelake.cli.options import commands
from pricelake.core.errors import Damaged, PricelakeError, collecting
from pricelake.lake.home import Home


@commands.command()
@click.argument("sites", nargs=-1, metavar="[SITE]...")
@click.option("--full", is_flag=True, help="Walk the whole of each site, where a refresh would do.")
@options.no_build
def run(home: Home, sites: tuple[str, ...], full: bool, no_build: bool) -> None:
    """Crawl, validate and build, with no scheduler.

    Takes every site unless some are named. A shop's name stands for all its stores. A site
    that fails or is held stops no other, and makes the exit status 1.
    """
    from pricelake.config.site_files import load_site, site_files, stores_of
    from pricelake.lake import catalogue, site_states

    with suppress(Damaged):  # That stops one site's crawl, which will say so.
        for remark in site_states.remarks(home, catalogue.read(home.make().lake)):
            click.echo(remark, err=True)
    sites = tuple(site for name in sites for site in stores_of(home, name) or [name])
    if not (names := sites or tuple(site_files(home.make()))):
        raise PricelakeError("There is no site to crawl. Add one with `pricelake add URL`.")
    for name in set(names) - set(site_files(home)):
        load_site(home, name)  # Refuses a mistyped name before any crawl begins.
    problems = pipeline.validate_pending(home)  # First, so that the crawls know what they found.
    for name in dict.fromkeys(names):
        with collecting(problems):
            if sites or load_site(home, name).start_urls:
                validate(home, pipeline.crawl(home, name, full))
    finish(home, problems, build=not no_build)


@commands.command()
@click.argument("site")
@click.option(
    "--query", "queries", multiple=True, metavar="WORDS", help="In place of the usual queries."
)
@click.option("--max-pages", default=30, type=click.IntRange(1), help="Requests. Default: 30.")
def trace(home: Home, site: str, queries: tuple[str, ...], max_pages: int) -> None:
    """Run a site's flow step by step, or its own spider, and write nothing."""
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
@click.option("--site", help="The shop whose prices these are.")
@click.option("--site-column", metavar="HEADER", help="Or the column that names each row's shop.")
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
    "--ignore-column",
    "ignored",
    multiple=True,
    metavar="HEADER",
    help="A column to leave out. May be repeated.",
)
@click.option(
    "--sheet",
    "sheets",
    multiple=True,
    metavar="NAME",
    help="Read only this sheet. May be repeated.",
)
@click.option("--encoding", help="A text file's encoding, such as windows-1250.")
@click.option(
    "--observed-at",
    type=datetime.fromisoformat,
    metavar="TIME",
    help="ISO date or time, for rows that give none. Default: now.",
)
@click.option("--complete", is_flag=True, help="Delist what earlier files had and this one lacks.")
@click.option("--own", is_flag=True, help="It is your own catalogue: keep its costs and MAP.")
@options.no_build
def import_(
    home: Home, file: Path, site: str | None, site_column: str | None, no_build: bool, **given: Any
) -> None:
    """Land a price list or catalogue as a batch, then build."""
    if site is not None and site_column is None:
        batch_ids = [pipeline.import_file(home.make(), file, site, **given)]
    elif site_column and site is None:
        batch_ids = pipeline.import_shops(home.make(), file, site_column, **given)
    else:
        raise click.UsageError("Give either --site or --site-column.")
    problems = []
    for batch_id in batch_ids:
        try:
            validate(home, batch_id)
        except (pipeline.BatchHeld, Damaged) as error:
            problems.append(error)
    finish(home, problems, build=not no_build)
    if site is not None and not no_build:
        from pricelake.pricing.position import describe_import

        for remark in describe_import(home, batch_ids[0]):
            click.echo(remark, err=True)


@commands.command()
@click.argument("sites", nargs=-1, metavar="[SITE]...")
@click.option(
    "--since", type=date.fromisoformat, metavar="DATE", help="Only crawls from this UTC day on."
)
@options.no_build
def replay(home: Home, sites: tuple[str, ...], since: date | None, no_build: bool) -> None:
    """Read stored replies again and correct history, with no request."""
    problems: list[PricelakeError] = []
    with collecting(problems):
        corrections.replay(home.make(), sites, since)
    finish(home, problems, build=not no_build)
