"""Commands that add a shop, and find new ones to add."""

from typing import TYPE_CHECKING, Any

import click

from pricelake import pipeline
from pricelake.cli import options, terminal
from pricelake.cli.build import finish
from pricelake.cli.options import commands
from pricelake.lake.home import Home

if TYPE_CHECKING:
    from pricelake.spiders.add_site import Added

SHOWN = 20


@commands.command()
@click.argument("url")
@options.name
@options.currency
@options.delay
@options.queries
@click.option("--render", is_flag=True, help="Run the pages' scripts, in Chromium.")
def add(home: Home, url: str, **given: Any) -> None:
    """Probe a shop, write its site file and show a few offers."""
    from pricelake.spiders.add_site import add_site

    _print_added(add_site(home, url, **given))


@commands.command()
@click.argument("seeds", nargs=-1, required=True, metavar="URL...")
@click.option("--topic", required=True, metavar="WORDS", help="What the shops should sell.")
@click.option("--budget", type=int, metavar="N", help="The most requests to send. Default: 300.")
@options.delay
@click.option(
    "--allow",
    multiple=True,
    metavar="NETWORK",
    help="A private IP address or network of yours that may be reached. May be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list of every site read.")
@options.no_build
def discover(home: Home, as_json: bool, no_build: bool, **given: Any) -> None:
    """Find sites on a topic, and their search forms, from the links of some seeds."""
    from pricelake.spiders.discovery import candidates

    ranked = candidates(home, pipeline.discover(home, **given))
    if as_json:
        click.echo(terminal.to_json([_as_json(site) for site in ranked]))
    else:
        terminal.print_table([_as_line(site) for site in ranked[:SHOWN]])
        if len(ranked) > SHOWN:
            click.echo(f"and {len(ranked) - SHOWN} more: pricelake export candidates")
        click.echo("To track one: pricelake track URL", err=True)
    finish(home, build=not no_build)


@commands.command()
@click.argument("candidate")
@options.name
@options.currency
@options.delay
@options.queries
def track(home: Home, candidate: str, **given: Any) -> None:
    """Add a candidate that `discover` found, by its host or URL, as a site."""
    from pricelake.spiders.discovery import track

    _print_added(track(home, candidate, **given))


def _print_added(added: "Added") -> None:
    click.echo(f"Added {added.name}: {added.path}\n")
    terminal.print_samples(added.samples.readings)
    if added.currency:
        click.echo(f"\n{added.currency}")
    click.echo(f"\n{added.advice or f'Next: pricelake run {added.name}'}")


def _as_json(site: dict[str, Any]) -> dict[str, object]:
    forms = [{"action": form["action"], "method": form["method"]} for form in site["search_forms"]]
    return {"url": site["url"], "score": site["score"], "search_forms": forms}


def _as_line(site: dict[str, Any]) -> dict[str, object]:
    return {
        "score": f"{site['score']:.2f}",
        "relevant": "yes" if site["relevant"] else "no",
        "url": site["url"],
        "search form": next((form["action"] for form in site["search_forms"]), None),
        "title": site["title"],
    }
