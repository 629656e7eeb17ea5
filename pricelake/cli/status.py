"""`pricelake status`: the warehouse's view of each site, and what the lake knows beyond it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pricelake
from pricelake.cli import terminal
from pricelake.cli.options import commands
from pricelake.core.doubt import needs_a_look, teach_command
from pricelake.core.errors import PricelakeError
from pricelake.core.text import tidy
from pricelake.lake.home import Home

if TYPE_CHECKING:
    from pricelake.lake.batches import Batch


_COLUMNS = "site", "state", "offers", "fresh_offers", "age_hours", "quarantined", "last_batch_id"


@commands.command()
def status(home: Home) -> None:
    """Show each site's health, and what needs a decision."""
    from pricelake import site_health
    from pricelake.config import spider_files
    from pricelake.expectations import suite_files
    from pricelake.lake import (
        catalogue,
        pricing_rules,
        rates,
        renames,
        running_crawls,
        site_states,
    )
    from pricelake.lake.models import remarks as model_remarks
    from pricelake.pricing import position

    health: dict[str, dict[str, Any]] = {}
    built: dict[str, str] = {}
    gaps: list[dict[str, Any]] = []
    uncompared: list[str] = []
    if home.make().warehouse.exists():
        with pricelake.connect(home) as warehouse:
            health = {row["site"]: row for row in warehouse.sql("FROM site_health")}
            built = {row["batch_id"]: row["status"] for row in warehouse.sql("FROM batches")}
            # A warehouse from before an upgrade lacks the table until the next build.
            if warehouse.sql("FROM duckdb_tables() WHERE table_name = 'missing_rates'"):
                gaps = warehouse.sql("FROM missing_rates")
            uncompared = position.describe_gaps(warehouse)
    landed, crawls = catalogue.read(home.lake), running_crawls.latest(home.lake)
    rows = site_health.present(home, health.values(), landed, crawls, renames.read(home.lake))
    of_files = [*model_remarks(home), *suite_files.mistakes(home), *suite_files.unused(home, rows)]
    of_files += spider_files.mistakes(home)
    if not rows:
        print("No sites yet. Try `pricelake add URL`, or `pricelake import FILE --site NAME`.")
        for remark in of_files:
            print(f"\n{remark}")
        return

    remarks = [_describe(batch) for batch in _undecided(landed)]
    remarks += site_states.remarks(home, landed)
    remarks += (remark for row in rows.values() for remark in _describe_site(row))
    remarks += filter(None, map(_describe_doubt, health.values()))
    remarks += [*map(rates.describe_gap, gaps), *uncompared, *of_files]
    try:
        pricing_rules.read(home, landed)
    except PricelakeError as error:
        remarks.append(str(error))
    if waiting := sum(built.get(batch.id) != batch.status for batch in landed):
        remarks.append(f"Batches not in the warehouse yet: {waiting}. Run `pricelake build`.")
    if (index := home.data_docs / "index.html").exists():
        remarks.append(f"Data Docs: {index}")
    terminal.print_table([{name: row[name] for name in _COLUMNS} for row in rows.values()])
    for remark in remarks:
        print(f"\n{remark}")


def _undecided(landed: list["Batch"]) -> list["Batch"]:
    """Every held import, and each site's last crawl if that went wrong."""
    from pricelake.lake import batches, site_states

    removed = site_states.removed(landed)
    standing = [
        b for b in landed if b.status not in batches.WITHDRAWN and b.manifest.site not in removed
    ]
    last = {(b.manifest.site, b.id if b.manifest.kind == "import" else ""): b for b in standing}
    return [batch for batch in last.values() if batch.status in ("held", "failed")]


def _describe(batch: "Batch") -> str:
    what = f"{batch.manifest.site} {batch.status}: {tidy(batch.reason)}"
    if batch.status == "held":
        return f"{what}\n  If it is right after all: pricelake accept {batch.id} (else: retract)"
    return what


def _describe_site(row: dict[str, Any]) -> Iterator[str]:
    if row["mistake"]:
        yield f"{row['site']}: {row['reason']}.\n  {row['mistake']}"
    elif row["reason"] and row["state"] in ("incomplete", "needs a look"):
        yield f"{row['site']}: {tidy(row['reason'])}"
    if crawl := row["crawl"]:
        since = f"{row['site']} is being crawled, since {crawl.began:%Y-%m-%d %H:%M} UTC"
        yield f"{since}: {crawl.progress}" if crawl.progress else since


def _describe_doubt(health: dict[str, Any]) -> str | None:
    doubtful, pages = health.get("doubtful_pages", 0), health.get("product_pages", 0)
    if not needs_a_look(doubtful, pages):
        return None
    return (
        f"{health['site']} needs a look: the price is doubtful on {doubtful:,} of {pages:,} "
        "product pages, and is withheld.\n  See the candidates: pricelake export quarantine\n"
        f"  Teach it the right one: {teach_command(health['site'], health['doubtful_url'])}"
    )
