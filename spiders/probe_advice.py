"""What a probe's samples say of a new shop's currency, and what its user should do first."""

from pathlib import Path

from pricelake.config.sites import Site
from pricelake.core.doubt import needs_a_look, teach_command
from pricelake.spiders.extraction.currency_evidence import GUESS
from pricelake.spiders.job import Report
from pricelake.spiders.samples import Samples


def currency_of(site: Site, samples: Samples, path: Path) -> tuple[str | None, str | None]:
    """The currency for the site file, if it is a fact, and what to say of it."""
    how = f"set `currency` in {path}."
    match samples.currencies:
        case _ if site.currency:
            others = sorted({clue.currency for clue in samples.currencies} - {site.currency})
            but = f" Some prices name {' or '.join(others)}, and keep it." if others else ""
            return site.currency, f"Currency: {site.currency}, from --currency.{but}"
        case []:
            unknown = f"The pages name no currency. No price is published until you {how}"
            return None, unknown if samples.readings else None
        case [clue] if clue.source == GUESS:
            return None, f"Currency: {clue.currency}, from {GUESS}. To confirm or correct it, {how}"
        case [clue]:
            return clue.currency, f"Currency: {clue.currency}, from {clue.source}."
    each = "; ".join(f"{clue.currency}, from {clue.source}" for clue in samples.currencies)
    return None, f"The pages disagree on the currency: {each}. For those that name none, {how}"


def advice_on(site: Site, report: Report, samples: Samples, path: Path) -> str | None:
    if not samples.readings:
        return (
            f"No offer was found in {report.requests} requests. Teach it the price on a product's "
            f"page: {teach_command(site.name, '')}\nOr, in {path}, add a product page to "
            "`start_urls`, or give selectors for the name and price under `fields`."
        )
    if not needs_a_look(len(samples.doubtful), samples.pages):
        return None
    return (
        f"{site.name} needs a look: the price is doubtful on {len(samples.doubtful)} of "
        f"{samples.pages} product pages, and would be withheld.\n"
        f"Teach it the right one: {teach_command(site.name, samples.doubtful[0])}\n"
        f"Then: pricelake run {site.name}"
    )
