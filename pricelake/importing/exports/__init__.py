"""The product exports of shop platforms, in which a row is not always an offer.

Each platform is a function that gives an Export, or None for a table that is not its own.
"""

from collections.abc import Mapping

from pricelake.core.tables.table import Table
from pricelake.importing.exports import magento, shopify, woocommerce
from pricelake.importing.exports.export import Export


def recognise(table: Table, stated: Mapping[str, str]) -> Export | None:
    found = (platform.read(table, stated) for platform in (shopify, magento, woocommerce))
    return next(filter(None, found), None)
