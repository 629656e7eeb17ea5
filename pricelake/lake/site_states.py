"""Sites that were removed, that have lost their file, or that a wrong clock has met."""

from pricelake.config.site_files import site_files, stores_of
from pricelake.lake import shared_home
from pricelake.lake.batches import WITHDRAWN, Batch
from pricelake.lake.home import Home

BAD_FILE = "its file has a mistake, so it is not crawled"
NO_FILE = (
    "best prices leave it out. Restore the file, or run pricelake site rename or "
    "pricelake site remove"
)
CUT_OFF = "its last crawl was stopped before its end, and left no batch"
BETTER_THAN_CUT_OFF = ("ok", "no data", "needs a look")
"""The states that give way to `incomplete` when a crawl is cut off."""


def removed(landed: list[Batch]) -> set[str]:
    last = {b.manifest.site: b.manifest.kind for b in landed if b.status not in WITHDRAWN}
    return {site for site, kind in last.items() if kind == "removal"}


def without_file(home: Home, landed: list[Batch]) -> list[str]:
    """Nothing will correct their prices. A site that is now imported needs no file."""
    of_offers = (batch for batch in landed if batch.manifest.scope != "costs")
    last = {b.manifest.site: b.manifest for b in of_offers if b.status == "published"}
    crawled = {site for site in last if last[site].counts.get("requests")}
    if not (missing := crawled.difference(site_files(home, crawled))):
        return []
    if not home.shared_lake:
        return sorted(missing)
    # A worker may not have pulled yet, and with nothing pushed it cannot know.
    pushed = shared_home.pushed_sites(home.lake)
    return [] if pushed is None else sorted(missing - pushed)


def misdated(landed: list[Batch]) -> list[Batch]:
    """Each site's last such batch, until it is retracted."""
    return list({b.manifest.site: b for b in landed if b.status == "misdated"}.values())


def remarks(home: Home, landed: list[Batch]) -> list[str]:
    return [
        f"{site} was crawled and has no site file, so best prices leave it out.\n"
        f"  If you renamed the file: pricelake site rename {site} NEW_NAME\n"
        f"  If you deleted it: pricelake site remove {site}"
        if not (stores := stores_of(home, site))
        else f"{site} was crawled before its file listed stores, so best prices leave it out.\n"
        f"  If it was one of them, such as the first: pricelake site rename {site} {stores[0]}\n"
        f"  If it was none of them: pricelake site remove {site}"
        for site in without_file(home, landed)
    ] + [
        f"{batch.manifest.site}: {batch.reason}.\n"
        f"  Once the clock is right, this ends the remark: pricelake retract {batch.id}"
        for batch in misdated(landed)
    ]
