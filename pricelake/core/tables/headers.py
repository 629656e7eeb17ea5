"""Which column holds which field."""

import difflib
import re
from collections.abc import Mapping, Sequence

from pricelake.core.currencies import is_sign
from pricelake.core.errors import PricelakeError
from pricelake.core.offer import STATED_FIELDS
from pricelake.core.text import words

MAX_COLUMNS = 1000
FIELDS = (*STATED_FIELDS, "sale_price", "observed_at")

# Tried in order, after the field's own name. Case, accents, spaces and punctuation do not count.
_USUAL = {
    "name": "product name, product title, title, item name, item title, product, item, "
    "produktname, artikelname, bezeichnung, titel, nom, designation, titre, nombre, nome, titulo",
    "url": "product url, link, product link, page url",
    "sku": "product sku, variant sku, item number, item no, item code, product code, "
    "article number, artikelnummer, art nr, product id, item id, asin, reference, id",
    "price": "current price, selling price, variant price, unit price, price min, min price, "
    "regular price, retail price, preis, verkaufspreis, prix, precio, prezzo, preco, prijs",
    "sale_price": "special price, discounted price, offer price",
    "price_max": "max price",
    "list_price": "regular price, compare at price, variant compare at price, original price, "
    "old price, was price, msrp, rrp, uvp",
    "currency": "currency code, price currency, wahrung, devise, moneda, valuta",
    "availability": "stock status, in stock, available, stock, verfugbarkeit, disponibilite",
    "condition": "item condition, zustand",
    "gtin": "ean, ean13, gtin13, gtin14, gtin12, upc, ean code, upc code, barcode, "
    "variant barcode, isbn13, isbn",
    "mpn": "manufacturer part number, model number, model no, part number, model",
    "brand": "brand name, manufacturer, marke, hersteller, marque, marca",
    "category": "product category, product type, categories, kategorie, categorie, categoria",
    "description": "product description, beschreibung",
    "variant": "variant title, variant name",
    "seller": "seller name, merchant, shop, shop name, store, store name, shop id, store id",
    "shipping": "shipping cost, shipping price, delivery cost, versandkosten",
    "min_order": "minimum order, minimum order quantity, moq",
    "image_url": "image link, image src, image",
    "observed_at": "date, timestamp, datetime, date seen, price date, scraped at, datum, fecha",
}
_ENDS_IN_SIGN = re.compile(r"(.+?)[\s_(\[]+(?:in )?([^\s_()\[\]]{1,4})[)\]]?")


def _key(header: str) -> str:
    return "".join(words(header))


_KEYS = {
    field: [_key(name) for name in (field, *_USUAL.get(field, "").split(",")) if name]
    for field in FIELDS
}
_KNOWN = {key for keys in _KEYS.values() for key in keys}


def currency_sign(header: str) -> str | None:
    """The sign that ends a header such as "Price (EUR)" or "price_usd"."""
    found = _ENDS_IN_SIGN.fullmatch(header[:200])
    return found[2].upper() if found and is_sign(found[2].upper()) else None


def _bare_key(header: str) -> str:
    sign = currency_sign(header)
    return _key(_ENDS_IN_SIGN.sub(r"\1", header) if sign else header[:200])


def recognised(headers: Sequence[str], columns: Mapping[str, str]) -> int:
    """How many of these headers name a field."""
    stated = {_bare_key(header) for header in columns.values() if header}
    return len({_bare_key(header) for header in headers[:MAX_COLUMNS]} & (_KNOWN | stated))


def assign(headers: Sequence[str], columns: Mapping[str, str]) -> dict[str, int]:
    """Each field's column. `columns` states a field's header, or with "" that it has none."""
    if len(headers) > MAX_COLUMNS:
        raise PricelakeError(f"it has more than {MAX_COLUMNS} columns. Remove those not needed.")
    chosen = {}
    for field, header in columns.items():
        if field not in FIELDS:
            near = difflib.get_close_matches(field, FIELDS, 1) or FIELDS
            raise PricelakeError(f"{field!r} is not a field. Use {', '.join(near)}.")
        if header:
            chosen[field] = _stated(headers, header)
    keys = [_bare_key(header) for header in headers]
    for field in FIELDS:
        if field in columns:
            continue
        # A file with only ids may state one as its name. That is still its SKU.
        taken = {at for other, at in chosen.items() if (other, field) != ("name", "sku")}
        for key in _KEYS[field]:
            if found := [at for at, each in enumerate(keys) if each == key and at not in taken]:
                chosen[field] = _only(headers, found, field)
                break
    if "name" not in chosen:
        raise PricelakeError(
            f"no column holds the name. The headers are: {_listed(headers)}. "
            "Head one `name`, or say which it is with --column name=HEADER."
        )
    return chosen


def _stated(headers: Sequence[str], header: str) -> int:
    found = [at for at, each in enumerate(headers) if each == header]
    found = found or [at for at, each in enumerate(headers) if _key(each) == _key(header)]
    if len(found) != 1:
        problem = "several columns are" if found else "no column is"
        raise PricelakeError(f"{problem} headed {header!r}. The headers are: {_listed(headers)}.")
    return found[0]


def _only(headers: Sequence[str], found: list[int], field: str) -> int:
    if len(found) > 1:
        raise PricelakeError(
            f"the columns {_listed([headers[at] for at in found])} could each be the {field}. "
            f"Remove one, or choose with --column {field}=HEADER."
        )
    return found[0]


def ignored(headers: Sequence[str], chosen: Mapping[str, int]) -> str:
    return _listed([header for at, header in enumerate(headers) if at not in chosen.values()])


def _listed(headers: Sequence[str]) -> str:
    named = [f"{header!r:.60}" for header in headers if header]
    return ", ".join(named[:40]) + (f" and {len(named) - 40} more" if len(named) > 40 else "")
