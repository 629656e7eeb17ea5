"""`pricelake extract`: what one reply gives, from where, and what was passed over."""

import gzip
from dataclasses import asdict
from pathlib import Path

from pricelake.cli import terminal
from pricelake.config import yaml_file
from pricelake.config.sites import Site, load_site
from pricelake.core.errors import PricelakeError
from pricelake.core.text import tidy
from pricelake.lake.home import Home
from pricelake.spiders.crawl import fetch
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.extraction.reply import MAX_BYTES
from pricelake.spiders.readers import read

_NO_ADDRESS = "https://file.invalid/"

_KINDS = {
    "product": "A product page",
    "listing": "A listing",
    "blocked": "A bot wall",
    "gone": "A page that says it does not exist",
    "other": "Neither a product page nor a listing",
}


def extraction(
    home: Home, source: str, *, url: str | None, site_name: str | None, currency: str | None
) -> Extraction:
    """Read a saved reply, or fetch one as the crawler would."""
    is_url = "://" in source
    given = {"name": "extract", "start_urls": [source if is_url else url or _NO_ADDRESS]}
    asked = yaml_file.check("extract", Site, given | {"currency": currency})
    site, (address,) = load_site(home, site_name) if site_name else asked, asked.start_urls
    if is_url:
        address, content_type, body = fetch(home, site, address)
    else:
        content_type, body = None, _saved(Path(source))
    return read(
        body, address, content_type=content_type, site=site, currency=asked.currency, home=home
    )


def _saved(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            return file.read(MAX_BYTES + 1)  # Enough for the reader to say that it is too large.
    except (OSError, EOFError) as error:
        raise PricelakeError(
            f"Cannot read {path}: {error}. Give a saved page, or an address with https://."
        ) from error


def print_extraction(found: Extraction) -> None:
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
    if unused := [
        [e.field, e.value, e.source, e.passed_over] for e in found.evidence if e.passed_over
    ]:
        print("\nPassed over")
        terminal.print_columns(unused)
    for url in found.next_urls:
        print(f"\nNext page: {url}")
    for note in filter(None, [*found.notes, found.cut_short]):
        print(f"\nNote: {tidy(note)}")


def as_json(found: Extraction) -> bytes:
    return terminal.to_json(
        {
            "kind": found.kind,
            "offers": [reading.offer for reading in found.readings],
            "evidence": found.evidence,
            "next_urls": found.next_urls,
            "notes": [*found.notes, *filter(None, [found.cut_short])],
        }
    )
