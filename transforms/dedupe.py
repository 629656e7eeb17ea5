"""Dedupe: observations -> offers with lasting ids, their latest state and their timeline."""

import logging

from lake.offer import OFFER_FIELDS
from transforms import ledger
from transforms.workspace import Workspace

logger = logging.getLogger(__name__)

_LATEST = ", ".join(
    f"arg_max_null({field}, (observed_at, batch_id))"
    f" FILTER (NOT list_contains(unread, '{'price' if field == 'currency' else field}')) AS {field}"
    for field in OFFER_FIELDS
)
_OFFER_STATES = f"""
CREATE TABLE offer_states AS
WITH latest AS (
    SELECT
        offer_id, site, {_LATEST},
        min(observed_at) AS first_seen,
        max(observed_at) AS last_seen,
        max(observed_at) FILTER (NOT list_contains(unread, 'price')) AS price_seen,
        arg_max(batch_id, (observed_at, batch_id)) AS batch_id
    FROM offer_observations
    GROUP BY offer_id, site
)
SELECT l.*, if(d.offer_id IS NULL, 'listed', 'delisted') AS status
FROM latest l
LEFT JOIN delistings d ON d.offer_id = l.offer_id AND d.delisted_at > l.last_seen
"""


def dedupe(work: Workspace) -> None:
    work.load("addresses")
    work.run("sql/sightings")
    work.run("sql/offer_keys")
    ledger.assign_ids(work, "offer")
    for script in ("offer_observations", "delistings", "timeline"):
        work.run(f"sql/{script}")
    work.db.execute(_OFFER_STATES)
    work.save("offer_states")
    work.save("timeline")
    logger.info(
        "%d observations show %d offers", work.count("sightings"), work.count("offer_states")
    )
