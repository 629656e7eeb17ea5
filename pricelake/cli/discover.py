"""Commands that find new shops."""

from typing import Any

import click

from pricelake import pipeline
from pricelake.cli import terminal
from pricelake.cli.collect import finish, no_build_option
from pricelake.lake.home import Home

SHOWN = 20

commands = click.Group()
delay_option = click.option(
    "--delay",
    type=float,
    metavar="SECONDS",
    help="Between requests to one host. Default: 1. Use 0 only on servers of your own.",
)


@commands.command()
@click.argument("seeds", nargs=-1, required=True, metavar="URL...")
@click.option("--topic", required=True, metavar="WORDS", help="What the shops should sell.")
@click.option("--budget", type=int, metavar="N", help="The most requests to send. Default: 300.")
@delay_option
@click.option(
    "--allow",
    multiple=True,
    metavar="NETWORK",
    help="A private address or network of yours that may be reached. May be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list of every site read.")
@no_build_option
@click.pass_obj
def discover(home: Home, /, as_json: bool, no_build: bool, **asked: Any) -> None:
    """Find sites on a topic, and their search forms, from the links of some seeds."""
    from pricelake.spiders.discovery import candidates

    ranked = candidates(home, pipeline.discover(home, **asked))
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
@click.option("--name", help="The site's name. Default: from its host.")
@click.option("--currency", help="ISO 4217 code, for prices that name none.")
@delay_option
@click.option(
    "--query",
    "queries",
    multiple=True,
    metavar="WORDS",
    help="Track only its search's results for these words. May be repeated.",
)
@click.pass_obj
def track(home: Home, /, candidate: str, **options: Any) -> None:
    """Add a candidate that `discover` found, by its host or URL, as a site."""
    from pricelake.spiders.discovery import track

    added = track(home, candidate, **options)
    click.echo(f"Added {added.name}: {added.path}\n")
    terminal.print_offers(added.offers)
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
