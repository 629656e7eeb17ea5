"""`pricelake extract`: what one reply gives, from where, and what was passed over."""

import gzip
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pricelake.cli import options, terminal
from pricelake.cli.options import commands
from pricelake.core.errors import PricelakeError
from pricelake.core.text import tidy
from pricelake.lake.home import Home

if TYPE_CHECKING:
    from pricelake.spiders.extraction import Extraction


_NO_URL = "https://file.invalid/"

_KINDS = {
    "product": "A product page",
    "listing": "A listing",
    "blocked": "A bot wall",
    "gone": "A page that says it does not exist",
    "other": "Neither a product page nor a listing",
}


@commands.command()
@click.argument("source", metavar="FILE|URL")
@click.option("--url", help="The URL that a file was saved from.")
@click.option("--site", "site_name", help="Use this site's file, templates and lessons.")
@options.currency
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def extract(home: Home, as_json: bool, **given: Any) -> None:
    """Show what a page gives, from where, and what was passed over."""
    found = _read(home, **given)
    if as_json:
        click.echo(terminal.to_json(_as_json(found)))
    else:
        _print(found)


def _read(
    home: Home, source: str, url: str | None, site_name: str | None, currency: str | None
) -> "Extraction":
    """Read a saved reply, or fetch one as the crawler would."""
    from pricelake.config import yaml_file
    from pricelake.config.site_files import load_site
    from pricelake.config.sites import Site
    from pricelake.spiders.crawl import fetch
    from pricelake.spiders.extraction.reply import MAX_BYTES
    from pricelake.spiders.known_shop import load_shop
    from pricelake.spiders.readers import read

    is_url = "://" in source
    given = {"name": "extract", "start_urls": [source if is_url else url or _NO_URL]}
    checked = yaml_file.check("extract", Site, given | {"currency": currency})
    site, (url,) = load_site(home, site_name) if site_name else checked, checked.start_urls
    if is_url:
        url, content_type, body = fetch(home, site, url)
    else:  # One byte over the limit is enough for the reader to say that it is too large.
        content_type, body = None, _saved(Path(source), MAX_BYTES + 1)
    shop = load_shop(home.lake, site.name) if site_name else None
    if shop:
        shop.conclude(walked=False)
    return read(
        body,
        url,
        content_type=content_type,
        site=site,
        currency=checked.currency,
        home=home,
        shop=shop,
    )


def _saved(path: Path, size: int) -> bytes:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            return file.read(size)
    except (OSError, EOFError) as error:
        raise PricelakeError(
            f"Cannot read {path}: {error}. Give a saved page, or a URL with https://."
        ) from error


def _print(found: "Extraction") -> None:
    offers = [reading.offer for reading in found.readings]
    print(f"{_KINDS[found.kind]}. Offers: {len(offers)}")
    if found.kind == "product" and offers:
        print()
        fields = asdict(offers.pop(0)).items()
        terminal.print_columns([[name, value] for name, value in fields if value is not None])
    if offers:
        print("\nVariants" if found.kind == "product" else "")
        terminal.print_offers(offers)
    if used := [[e.field, e.value, e.source] for e in found.evidence if not e.passed_over]:
        print("\nRead from")
        terminal.print_columns(used)
    unused = [[e.field, e.value, e.source, e.passed_over] for e in found.evidence if e.passed_over]
    if unused:
        print("\nPassed over")
        terminal.print_columns(unused)
    for url in found.next_urls:
        print(f"\nNext page: {url}")
    for note in filter(None, [*found.notes, found.cut_short]):
        print(f"\nNote: {tidy(note)}")


def _as_json(found: "Extraction") -> dict[str, object]:
    return {
        "kind": found.kind,
        "offers": [reading.offer for reading in found.readings],
        "evidence": found.evidence,
        "next_urls": found.next_urls,
        "notes": [*found.notes, *filter(None, [found.cut_short])],
    }
