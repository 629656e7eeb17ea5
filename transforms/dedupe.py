"""Dedupe: observations -> offers with stable ids, their latest state and their spans of one price.

Sites share no offer, so each is taken by itself. One with no new batch keeps what the last build
made of it. One that has only gained later batches goes on from there. Any other is read again.
Of a site that goes on, only the new sets of attributes and their neighbours are identified.
"""

import logging

from pricelake.core.offer import OFFER_FIELDS
from pricelake.transforms import ledger
from pricelake.transforms.latest_fields import make_offer_states, split_observations
from pricelake.transforms.matching.vetoes import is_reworded
from pricelake.transforms.plan import Workload
from pricelake.transforms.site_parts import SitePart
from pricelake.transforms.workspace import Workspace, texts

logger = logging.getLogger(__name__)

STATE = (
    *("attributes", "evidence", "redirects", "spans", "assignments"),
    *("offer_states", "offer_aliases", "product_pages", "guessed_pages", "withdrawals"),
    *("page_answers", "page_offers", "offer_digests"),
)
_LEFT_IN_PLACE = ("attributes", "offer_states", "offer_digests")
"""A copy of these would cost more than it saves."""
_CARDS = "parsed WHERE kind = 'card'"
_IDENTITY = {
    "pages": None,
    "corrections": "manifests WHERE format = 1",
    "items": None,
    "offer_keys": None,
    "names": f"repeated_keys UNION ALL SELECT 0 FROM {_CARDS}",
    "breaks": "repeated_keys",
    "places": None,
    "successions": "placed",
    "cards": _CARDS,
    "members": None,
    "former_members": "entries",
}
"""Each script, and the rows without which it has nothing to do. Even planning one takes time."""

_MORE_NEIGHBOURS = """
    INSERT INTO neighbours
    SELECT DISTINCT node FROM old_links ANTI JOIN neighbours USING (node)
    WHERE link IN (SELECT link FROM old_links SEMI JOIN neighbours USING (node))
"""
_LONGEST_CHAIN = 20


def dedupe(work: Workspace) -> None:
    part = SitePart(work)
    part.keep_others(*STATE)
    if not part.groups:
        return
    work.db.create_function("is_reworded", is_reworded)
    part.load("parsed_urls", "page_keys")
    for table in STATE:
        part.load_base(table)
    workload = work.plan.workload(part.sites)
    if sites := _identify(work, workload, part.sites):
        logger.info("New batches change the past of %s; reading it again", ", ".join(sites))
        work.clear()
        _identify(work, workload := work.plan.workload(part.sites, reread=sites), part.sites)

    for script in ("withdrawals", "delistings", "repeats", "spans", "guessed_pages"):
        work.run(f"sql/dedupe/{script}")
    make_offer_states(work)
    work.run("sql/dedupe/product_pages")
    work.view_rows("tracked_sites", zip(work.plan.tracked_sites), texts("site"))
    work.run("sql/dedupe/tracked_pages")
    columns = {table: ", ".join(work.db.table(f"old_{table}").columns) for table in STATE}
    work.run("sql/dedupe/offer_digests", **columns)
    logger.info(
        "%d new observations in %d batches; the sites that changed have %d offers",
        *(work.count("new_facts"), len(workload.batches), work.count("offer_states")),
    )
    logger.info("Identified %d sets of attributes", work.count("parsed"))
    goes_on = part.sites and {*workload.appended, *workload.unchanged} == {*part.sites}
    for table in STATE:
        if table == "attributes" and goes_on:
            part.append(table, "FROM new_attributes")
            continue
        rows = f"SELECT {columns[table]} FROM {table}"
        if workload.unchanged:
            rows += f" UNION ALL FROM base_{table} WHERE site IN (FROM unchanged_sites)"
        part.save(table, rows)
    owners = "(SELECT DISTINCT offer_id AS id, site FROM new_assignments)"
    ledger.save_entries(work, "offer", f"FROM new_entries JOIN {owners} USING (id)")


def _identify(work: Workspace, workload: Workload, sites: list[str]) -> list[str]:
    """Give each new observation its offer. Returns the sites that must be read again after all."""
    work.read(workload.batches, often=True)
    work.run("sql/dedupe/state", fields=", ".join(OFFER_FIELDS))
    work.view_rows("unchanged_sites", zip(workload.unchanged), texts("site"))
    work.view_rows("appended", zip(workload.appended), texts("site"))
    for table in STATE if workload.appended else ():
        rows = f"FROM base_{table} WHERE site IN (FROM appended)"
        if table in _LEFT_IN_PLACE:
            work.db.execute(f"DROP TABLE old_{table}; CREATE VIEW old_{table} AS {rows}")
        else:
            work.db.execute(f"INSERT INTO old_{table} {rows}")
    split_observations(work)
    _find_neighbours(work)
    ledger.view_entries(work, "offer", sites)
    for script, needed in _IDENTITY.items():
        if not needed or work.count(f"(FROM {needed} LIMIT 1)"):
            work.run(f"sql/dedupe/{script}")
    work.db.register("entries", work.db.table("own_entries"))
    ledger.assign_ids(work, "offer")
    work.run("sql/dedupe/sightings")
    return [site for (site,) in work.rows("FROM sites_to_reread ORDER BY site")]


def _find_neighbours(work: Workspace) -> None:
    work.run("sql/dedupe/neighbours")
    for _ in range(_LONGEST_CHAIN):
        if work.db.execute(_MORE_NEIGHBOURS).fetchall() == [(0,)]:
            return
    # To identify every set costs less than to follow so long a chain.
    work.db.execute("INSERT INTO neighbours SELECT DISTINCT node FROM old_links")
