"""Commands that read shops' replies outside a crawl."""

from datetime import date

import click

from pricelake import pipeline
from pricelake.cli.collect import finish, no_build_option
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home

commands = click.Group()


@commands.command()
@click.argument("source", metavar="FILE|URL")
@click.option("--url", help="The address that a file was saved from.")
@click.option("--site", "site_name", help="Use this site's selectors, currency and locale.")
@click.option("--currency", help="ISO 4217 code, for prices that name none.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.pass_obj
def extract(
    home: Home,
    source: str,
    url: str | None,
    site_name: str | None,
    currency: str | None,
    as_json: bool,
) -> None:
    """Show what a page gives, from where, and what was passed over."""
    from pricelake.cli import explain

    found = explain.extraction(home, source, url=url, site_name=site_name, currency=currency)
    if as_json:
        click.echo(explain.as_json(found))
    else:
        explain.print_extraction(found)


@commands.command()
@click.argument("sites", nargs=-1, metavar="[SITE]...")
@click.option(
    "--since", type=date.fromisoformat, metavar="DATE", help="Only crawls from this UTC day on."
)
@no_build_option
@click.pass_obj
def replay(home: Home, sites: tuple[str, ...], since: date | None, no_build: bool) -> None:
    """Read stored replies again and correct history, with no request."""
    problems = []
    try:
        pipeline.replay(home.make(), sites, since)
    except PricelakeError as error:
        problems.append(error)
    finish(home, problems, build=not no_build)
