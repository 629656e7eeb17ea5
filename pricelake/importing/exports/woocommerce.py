"""WooCommerce: variations follow their parent, under headers in the shop's language."""

import re
from collections.abc import Mapping
from itertools import groupby, islice

from pricelake.core.tables import headers
from pricelake.core.tables.table import Table
from pricelake.core.text import words
from pricelake.importing.exports import export
from pricelake.importing.exports.export import Export, Record, text

_TYPE = re.compile(r"(simple|variable|variation|grouped|external)(, ?\w+)*")
_OF_PARENT = ("name", "brand", "category", "description", "image_url")
_TAX_STATUSES = {"taxable", "shipping", "none"}
# The exporter's columns keep their order in every language. These count from the tax status,
_BY_TAX_STATUS = {
    "name": -8,
    "published": -7,
    "description": -3,
    "sale_starts": -2,
    "sale_ends": -1,
    "availability": 2,
}
# and these from the weight, which some versions put one column later.
_BY_WEIGHT = {"sale_price": 6, "price": 7, "category": 8, "image_url": 11, "parent": 14}
_POSITION = 20


def read(table: Table, stated: Mapping[str, str]) -> Export | None:
    sample = [row.cells for row in islice(table.rows(), 200) if not row.fault]
    cells = [["" if c is None else str(c) for c in column] for column in zip(*sample, strict=True)]
    types = (at for at, column in enumerate(cells) if _mostly_types(column))
    if (type_at := next(types, None)) is None:
        return None
    placed = _by_place(table, cells, type_at)
    at = headers.matched(table.headers, stated) | {"type": type_at}
    at |= export.find(
        table,
        id="id",
        sku="sku, ugs, cod, artikelnummer, artikelnr, varenummer, артикул",
        image_url="images, bilder, imágenes, imagens, immagini, immagine, afbeeldingen",
        published="published, veröffentlicht, publié, publicado, pubblicato, gepubliceerd, "
        "opublikowano, publicerad, опубликован",
        parent="parent, übergeordnetes produkt, superior, ascendente, pai, genitore, hoofd, "
        "nadrzędny, överordnad, родительский",
    )
    if placed:
        at = {name: column for name, column in at.items() if column not in placed.values()} | placed
    at = {name: column for name, column in at.items() if column != type_at or name == "type"}
    options = {f"option{column}": column for column in _option_columns(table)}
    at |= options

    parents: dict[str, Record] = {}
    with_variations = set()
    for record in export.records(table, at):
        with_variations.add(text(record, "parent"))
        if "variable" in text(record, "type"):
            parents |= dict.fromkeys(_references(record), record)

    def revise(record: Record) -> str | None:
        parent = parents.get(text(record, "parent"), {})
        if export.is_off(record, "published") or export.is_off(parent, "published"):
            return export.UNPUBLISHED
        if re.match("variable|grouped", text(record, "type")) and (
            not text(record, "price") or with_variations.intersection(_references(record))
        ):
            return export.PARENTS
        export.inherit(record, parent, _OF_PARENT)
        export.drop_false_sale(record)
        record["image_url"] = text(record, "image_url").partition(", ")[0]
        # A variation's name mostly holds its options already.
        values = [text(record, option) for option in options if text(record, option)]
        is_named = set(words(" ".join(values))) <= set(words(text(record, "name")))
        if "variation" in text(record, "type") and not is_named:
            record["variant"] = " / ".join(values)
        return None

    added = ["variant"] if options and "variant" not in at else []
    table, at = export.revised(table, at, added, revise)
    return Export(table, {"category": None, **at}, is_known=bool(placed) or "sale_price" in at)


def _mostly_types(column: list[str]) -> bool:
    return 2 * sum(bool(_TYPE.fullmatch(cell)) for cell in column) > len(column)


def _references(record: Record) -> list[str]:
    """How a variation may name this row as its parent."""
    return [f"id:{text(record, 'id')}", *filter(None, [text(record, "sku")])]


def _by_place(table: Table, cells: list[list[str]], type_at: int) -> dict[str, int]:
    """The columns of an export that has them all, found by the cells that are never translated."""
    for tax in (type_at + 10, type_at + 11):  # Later versions have a barcode after the SKU.
        for weight in (tax + 6, tax + 7):
            if (
                weight + _POSITION < len(cells)
                and set(cells[tax]) - {""} <= _TAX_STATUSES
                and any(cells[tax])
                and all(
                    header.endswith((")", "）")) for header in table.headers[weight : weight + 4]
                )
                and all(re.fullmatch(r"'?-?\d+", cell) for cell in cells[weight + _POSITION])
            ):
                return (
                    {"sku": type_at + 1}
                    | ({"gtin": type_at + 2} if tax == type_at + 11 else {})
                    | {name: tax + step for name, step in _BY_TAX_STATUS.items()}
                    | {name: weight + step for name, step in _BY_WEIGHT.items()}
                )
    return {}


def _option_columns(table: Table) -> list[int]:
    """An attribute's columns share a number: its name, then its values. A download's have a URL."""
    found = []
    for number, run in groupby(enumerate(table.headers), lambda each: re.findall(r"\d+", each[1])):
        columns = dict(run)
        if number and len(columns) > 1 and not re.search(":|URL", " ".join(columns.values())):
            found.append(min(columns) + 1)
    return found
