"""Shopify: a product's first row describes it, and the others add variants or only images."""

from collections.abc import Mapping

from pricelake.core.tables import amounts, words
from pricelake.core.tables.table import Table
from pricelake.importing.exports import export
from pricelake.importing.exports.export import Export, Record, text

_OF_PRODUCT = ("name", "brand", "category", "type", "description", "image_url", "status", "online")
_OPTIONS = ("option1", "option2", "option3")


def read(table: Table, _stated: Mapping[str, str]) -> Export | None:
    at = export.find(
        table,
        handle="handle, url handle",
        name="title",
        price="variant price, price",
        sku="variant sku, sku",
        brand="brand, vendor",
        category="product category, type",
        type="type",
        description="description",
        image_url="image src, product image url",
        variant_image="variant image, variant image url",
        status="status",
        online="published, published on online store",
        tracker="variant inventory tracker, inventory tracker",
        count="variant inventory qty, inventory quantity",
        policy="variant inventory policy, continue selling when out of stock, inventory policy",
        **{option: f"{option} value" for option in _OPTIONS},
    )
    is_shopify = "option1" in at or export.find(table, sign="variant price, url handle")
    if not (is_shopify and at.keys() >= {"handle", "name", "price"}):
        return None
    products: dict[str, Record] = {}
    for record in export.records(table, at):
        if text(record, "handle") and text(record, "name"):
            products.setdefault(text(record, "handle"), record)

    def revise(record: Record) -> str | None:
        options = [text(record, option) for option in _OPTIONS if text(record, option)]
        product = products.get(text(record, "handle"), {})
        is_first = text(record, "name") and text(record, "image_url") == text(product, "image_url")
        if not (is_first or options or text(record, "price") or text(record, "sku")):
            return "of further images"
        # A later row's image is the next of the gallery, and need not show its variant.
        record["image_url"] = record.get("variant_image")
        export.inherit(record, product, _OF_PRODUCT)
        record["category"] = record["category"] or record["type"]
        record["sku"] = (
            text(record, "sku") if isinstance(record.get("sku"), str) else record.get("sku")
        )
        record["variant"] = " / ".join(options).removeprefix("Default Title")
        record["availability"] = _stock(record)
        is_draft = text(record, "status").lower() in ("draft", "archived")
        is_hidden = words.yes_or_no(text(record, "online"), None) is False
        return export.UNPUBLISHED if is_draft or is_hidden else None

    added = ["variant"] * ("option1" in at) + ["availability"] * bool(
        at.keys() & {"tracker", "count"}
    )
    return Export(*export.revised(table, at, added, revise))


def _stock(record: Record) -> str | None:
    is_untracked = "tracker" in record and not text(record, "tracker")
    if is_untracked or text(record, "policy").lower() in ("continue", "true"):
        return "in stock"
    count = amounts.meanings(text(record, "count")).get(".")
    return count and ("in stock" if count.number > 0 else "out of stock")
