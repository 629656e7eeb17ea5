"""Magento: a row for each product, and one more for each store view that overrides it."""

import re
from collections.abc import Mapping

from pricelake.core.tables.table import Table
from pricelake.importing.exports import export
from pricelake.importing.exports.export import Export, Record, text

# What these cost depends on what the buyer chooses, whatever their own row says.
_PARENTS = ("configurable", "grouped", "bundle")
_CHILD = re.compile(r"(?:^|[|,])sku=([^,|]+)")


def read(table: Table, _stated: Mapping[str, str]) -> Export | None:
    signs = "store_view_code, attribute_set_code, product_online, _attribute_set"
    if not export.find(table, sign=signs):
        return None
    at = export.find(
        table,
        sku="sku",
        name="name",
        price="price",
        sale_price="special_price",
        availability="is_in_stock",
        category="categories, _category",
        view="store_view_code, _store",
        type="product_type, _type",
        online="product_online, status",
        visibility="visibility",
        children="configurable_variations",
    )
    defaults, of_enabled, of_disabled = set(), set[str](), set[str]()
    for record in export.records(table, at):
        if not text(record, "view"):
            defaults.add(text(record, "sku"))
            children = of_disabled if export.is_off(record, "online") else of_enabled
            children.update(_CHILD.findall(text(record, "children")))
    orphans = of_disabled - of_enabled

    def revise(record: Record) -> str | None:
        sku = text(record, "sku")
        if text(record, "view") and sku in defaults:
            return "of store views"
        if not (sku or text(record, "name") or text(record, "price")):
            return "that continue the row above"
        if text(record, "type") in _PARENTS:
            return export.PARENTS
        has_no_page = text(record, "visibility") == "Not Visible Individually"
        if export.is_off(record, "online") or (has_no_page and sku in orphans):
            return export.UNPUBLISHED
        export.drop_false_sale(record)
        return None

    table, at = export.revised(table, at, (), revise)
    return Export(table, {"category": None, **at})
