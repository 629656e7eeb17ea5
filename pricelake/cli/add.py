"""Commands that add a shop, and find new ones to add."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pricelake import pipeline
from pricelake.cli import options, terminal
from pricelake.cli.build import finish
from pricelake.cli.options import commands
from pricelake.core.text import tidy
from pricelake.lake.home import Home

if TYPE_CHECKING:
    from pricelake.importing.tracking import Tracked
    from pricelake.spiders.add_site import Added

SHOWN = 20
_role = click.option(
    "--role",
    type=click.Choice(["editor", "admin"]),
    help="Change only what this role may change in the web pages.",
)


def _value(text: str) -> object:
    """Text as it is, or where a secret is kept, as a site file says that."""
    from pricelake.config import yaml_file

    is_secret = re.fullmatch(r"\{\s*(env|connection|field)\s*:.*\}", text := text.strip())
    return yaml_file.parse_value(text.replace(":", ": ")) if is_secret else text


def _pairs(context: click.Context, option: click.Parameter, texts: list[str]) -> dict[str, object]:
    """No error quotes them, as they may be secrets."""
    is_cookie = option.name == "cookies"
    each = [pair for text in texts for pair in (text.split(";") if is_cookie else [text])]
    pairs = [
        re.split("=" if is_cookie else "[:=]", pair, maxsplit=1) for pair in each if pair.strip()
    ]
    if any(len(pair) < 2 for pair in pairs):
        raise click.BadParameter(f"write each as {option.metavar}.")
    return {name.strip(): _value(value) for name, value in pairs}


@commands.command()
@click.argument("url")
@options.name
@options.currency
@options.delay
@options.queries
@click.option("--render", is_flag=True, help="Run the pages' scripts, in Chromium.")
@click.option(
    "--header",
    "headers",
    multiple=True,
    callback=_pairs,
    metavar="'NAME: VALUE'",
    help="Send it with every request. May be repeated. A secret VALUE is {env: VARIABLE}.",
)
@click.option(
    "--cookie",
    "cookies",
    multiple=True,
    callback=_pairs,
    metavar="NAME=VALUE",
    help="The same for a cookie.",
)
@click.option(
    "--proxy",
    callback=lambda context, option, text: _value(text) if text else None,
    metavar="URL",
    help="Crawl through it. It may be {env: VARIABLE}, or `direct`. Default: the setting.",
)
@click.option(
    "--preview",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Add nothing, and write the offers and the site file's text to this file, as JSON.",
)
@_role
def add(home: Home, url: str, preview: Path | None, **given: Any) -> None:
    """Probe a shop, write its site file and show a few offers."""
    from pricelake.spiders.add_site import add_site

    added = add_site(home, url, dry_run=bool(preview), **given)
    if preview:
        preview.write_bytes(terminal.to_json(added.preview()))
        terminal.print_samples(added.samples.readings)
    else:
        _print_added(added)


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
            terminal.advise(f"and {len(ranked) - SHOWN} more: pricelake export candidates")
        terminal.advise("To track one: pricelake track URL", err=True)
    finish(home, build=not no_build)


@commands.command()
@click.argument("candidate", required=False)
@click.option("--file", type=click.Path(path_type=Path), help="CSV or xlsx, with `sku` and `url`.")
@click.option("--complete", is_flag=True, help="Stop tracking the URLs that the file lacks.")
@click.option("--encoding", help="A text file's encoding, such as windows-1250.")
@options.name
@options.currency
@options.delay
@options.queries
@_role
@options.no_build
def track(
    home: Home, candidate: str | None, file: Path | None, no_build: bool, **given: Any
) -> None:
    """Track a file of rivals' URLs, or a candidate that `discover` found, by its host or URL."""
    of_file = {key: given.pop(key) for key in ("complete", "encoding")}
    if file and not candidate:
        if any([given.pop("name"), given.pop("queries")]):
            raise click.UsageError("--name and --query are for a candidate, and not for --file.")
        _print_tracked(file, pipeline.track_file(home, file, **given, **of_file))
        terminal.advise("Next: pricelake run, then pricelake export tracked_urls")
        finish(home, build=not no_build)
    elif candidate and not file and not any(of_file.values()):
        from pricelake.spiders.discovery import track

        _print_added(track(home, candidate, **given))
    else:
        raise click.UsageError("Give either a candidate, or --file and its options.")


def _print_tracked(file: Path, tracked: "Tracked") -> None:
    for mistake in tracked.mistakes:
        click.echo(f"{file}, {tidy(mistake)}", err=True)
    terminal.print_table(
        [
            {"site": site, "urls": count, "new site": "yes" if site in tracked.new_sites else "no"}
            for site, count in tracked.sites.items()
        ]
    )
    remarks = {
        "Rows with a mistake, which are not tracked: {}.": len(tracked.mistakes),
        "Earlier rows that stay tracked: {}. --complete drops them.": tracked.kept,
        "Earlier rows that are no longer tracked: {}.": tracked.dropped,
    }
    told = [remark.format(count) for remark, count in remarks.items() if count]
    click.echo("\n".join(["", *told]))


def _print_added(added: "Added") -> None:
    if added.redirect:
        click.echo(added.redirect)
    if added.is_new:
        click.echo(f"Added {added.name}: {added.path}\n")
        terminal.print_samples(added.samples.readings)
    else:
        click.echo(f"That shop is already the site {added.name}. Added the URL to {added.path}")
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
