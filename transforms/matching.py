"""Match: offers -> products with lasting ids."""

import logging

from transforms import ledger
from transforms.workspace import Workspace

logger = logging.getLogger(__name__)


def match(work: Workspace) -> None:
    work.load("offer_states", "offer_aliases")
    work.run("sql/product_members")
    ledger.assign_ids(work, "product")
    work.db.execute(
        "CREATE TABLE offer_products AS SELECT member::BIGINT AS offer_id, id AS product_id"
        " FROM product_members JOIN cluster_ids USING (cluster)"
    )
    work.save("offer_products")
    work.save("product_aliases", "FROM retired_ids")
    ledger.save_entries(work, "product")
    logger.info("%d offers are %d products", work.count("offer_states"), work.count("cluster_ids"))
