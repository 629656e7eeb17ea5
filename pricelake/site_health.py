"""Each site's health now: the `site_health` mart, and what has happened since it was built.

`pricelake status` and the Sites page both show this.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from pricelake.config.site_files import read_site, site_files
from pricelake.core.errors import PricelakeError
from pricelake.lake import batches, site_states
from pricelake.lake.batches import Batch
from pricelake.lake.home import Home
from pricelake.lake.running_crawls import Crawl

Row = dict[str, Any]

STATES = (
    *("ok", "no data", "removed", "incomplete", "needs a look", "held", "failed", "stale"),
    *("bad site file", "no site file"),
)
_NOT_BUILT: Row = {
    "state": "no data",
    **dict.fromkeys(("offers", "fresh_offers"), 0),
    **dict.fromkeys(("reason", "age_hours", "last_good_at", "last_batch_id", "last_batch_at")),
    **dict.fromkeys(("requests", "quarantined")),
}


def present(
    home: Home,
    built: Iterable[Row],
    landed: list[Batch],
    crawls: Mapping[str, Crawl],
    renamed: Iterable[str],
) -> dict[str, Row]:
    """By site, the mart's row with its `state` and `reason` as they are now.

    `landed` has all the batches of those sites that are to be checked against the lake. A row also
    has its running `crawl`, whether it `is_crawled`, and the `mistake` in its file, which may quote
    a secret.
    """
    health = {row["site"]: row for row in built}
    named = {*health, *(b.manifest.site for b in landed if b.status != "retracted")}
    files = site_files(home, named.difference(renamed))
    rows = {
        site: _NOT_BUILT | {"site": site} | health.get(site, {})
        for site in sorted(named.difference(renamed) | files.keys())
    }

    def mark(site: str, state: str, reason: str | None, **more: object) -> None:
        rows.get(site, {}).update(state=state, reason=reason, **more)

    for site, row in rows.items():
        row |= {"crawl": None, "mistake": None, "is_crawled": False}
        # A warehouse from before an upgrade lacks these until the next build.
        mark(site, row.get("data_state", row["state"]), row.get("data_reason", row["reason"]))
    of_offers = (batch for batch in landed if batch.manifest.scope != "costs")
    latest = {b.manifest.site: b for b in of_offers if b.status not in batches.WITHDRAWN}
    for site, batch in latest.items():
        if batch.status in ("held", "failed"):
            mark(site, batch.status, batch.reason, last_batch_id=batch.id)
        elif batch.gaps and site in rows and rows[site]["state"] in ("ok", "no data"):
            mark(site, "incomplete", batch.gaps)
    for batch in site_states.misdated(landed):
        last = latest.get(site := batch.manifest.site)
        if not last or last.manifest.number <= batch.manifest.number:
            mark(site, "held", batch.reason, last_batch_id=batch.id)
    for site in crawls.keys() & rows.keys():
        if crawls[site].is_running:
            rows[site]["crawl"] = crawls[site]
        elif rows[site]["state"] in site_states.BETTER_THAN_CUT_OFF:
            mark(site, "incomplete", site_states.CUT_OFF)
    for site in site_states.removed(landed):
        mark(site, "removed", None)
    for site in site_states.without_file(home, landed):
        mark(site, "no site file", site_states.NO_FILE)
    for site, path in files.items():
        try:
            rows[site]["is_crawled"] = bool(read_site(path, site).start_urls)
        except PricelakeError as error:
            mark(site, "bad site file", site_states.BAD_FILE, mistake=str(error))
    return rows
