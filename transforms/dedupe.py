"""Dedupe: observations -> offers with stable ids, their latest state and their spans of one price.

Sites share no offer, so each is taken by itself. One with no new batch keeps what the last build
made of it. One that has only gained later batches goes on from there. Any other is read again.
"""

import logging

from pricelake.core.offer import OFFER_FIELDS, PRICE_NOTES
from pricelake.transforms import ledger
from pricelake.transforms.matching.vetoes import is_reworded
from pricelake.transforms.plan import Workload
from pricelake.transforms.site_parts import SitePart
from pricelake.transforms.workspace import Workspace, texts

logger = logging.getLogger(__name__)

STATE = (
    *("attributes", "evidence", "redirects", "spans", "assignments"),
    *("offer_states", "offer_aliases", "product_pages", "guessed_pages", "withdrawals"),
    *("page_answers", "page_offers"),
)
_IDENTITY = ("attributes", "pages", "corrections", "items", "offer_keys", "successions", "cards")

# These mean nothing apart from the price, so they are read whenever it is.
_READ_WITH = dict.fromkeys(("currency", "price_max", *PRICE_NOTES), "price")
_LATEST_FIELDS = ", ".join(
    f"arg_max_null({field}, (last_seen, batch_id))"
    f" FILTER (NOT list_contains(unread, '{_READ_WITH.get(field, field)}')) AS {field}"
    for field in OFFER_FIELDS
)


def dedupe(work: Workspace) -> None:
    part = SitePart(work)
    part.keep_others(*STATE)
    if part.is_idle:
        return
    work.db.create_function("is_reworded", is_reworded)
    part.load("parsed_urls", "page_keys")
    for table in STATE:
        part.load_base(table)
    workload = work.plan.workload(part.sites)
    if sites := _identify(work, workload):
        logger.info("New batches change the past of %s; reading it again", ", ".join(sites))
        work.clear()
        _identify(work, workload := work.plan.workload(part.sites, reread=sites))

    for script in ("withdrawals", "delistings", "spans", "guessed_pages"):
        work.run(f"sql/dedupe/{script}")
    work.run("sql/dedupe/offer_states", latest_fields=_LATEST_FIELDS)
    work.run("sql/dedupe/product_pages")
    work.view_rows("tracked_sites", zip(work.plan.tracked_sites), texts("site"))
    work.run("sql/dedupe/tracked_pages")
    logger.info(
        "%d new observations in %d batches; the sites that changed have %d offers",
        *(work.count("new_facts"), len(workload.batches), work.count("offer_states")),
    )
    for table in STATE:
        columns = ", ".join(work.db.table(f"old_{table}").columns)
        rows = f"SELECT {columns} FROM {table}"
        if workload.unchanged:
            rows += f" UNION ALL FROM base_{table} WHERE site IN (FROM unchanged_sites)"
        part.save(table, rows)
    ledger.save_entries(work, "offer")


def _identify(work: Workspace, workload: Workload) -> list[str]:
    """Give each new observation its offer. Returns the sites that must be read again after all."""
    work.read(workload.batches)
    work.run("sql/dedupe/state", fields=", ".join(OFFER_FIELDS))
    work.view_rows("unchanged_sites", zip(workload.unchanged), texts("site"))
    work.view_rows("appended", zip(workload.appended), texts("site"))
    for table in STATE if workload.appended else ():
        work.db.execute(f"INSERT INTO old_{table} FROM base_{table} WHERE site IN (FROM appended)")
    for script in _IDENTITY:
        work.run(f"sql/dedupe/{script}")
    ledger.view_entries(work, "offer")
    work.run("sql/dedupe/former_members")
    ledger.assign_ids(work, "offer")
    work.run("sql/dedupe/sightings")
    return [site for (site,) in work.rows("FROM sites_to_reread ORDER BY site")]
