"""What the visible page tells besides price and stock: codes, brand, condition and category."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from pricelake.core.barcodes import gtin14, padded_gtin
from pricelake.core.item_details import condition_in, plausible_code
from pricelake.core.offer import Offer
from pricelake.core.text import tidy
from pricelake.spiders.extraction.class_names import marks
from pricelake.spiders.extraction.layout import PageLayout
from pricelake.spiders.extraction.lines import Line
from pricelake.spiders.extraction.page import HtmlPage

_REACH = 60
_HEADLINE = 15
_CODE_MARKS = re.compile(r"\b(?:sku|product (?:code|reference|number))\b")
_BREADCRUMBS = ":is([class*=readcrumb], [aria-label*=readcrumb])"
_NUMBER = r"(?:\.? ?(?:number|no|nr|#|code|id))"
_LABELS = {
    "sku": rf"sku{_NUMBER}?|(?:item|product|article|art|stock|catalog(?:ue)?){_NUMBER}"
    r"|art(?:ikel)?\.?[ -]?(?:nummer|nr)|bestell-?n(?:umme)?r|(?:nr )?r[ée]f(?:[ée]rence|erencia)?"
    r"|c[oó]d(?:e|igo|ice)?\.?(?: (?:produit|article|articolo|prodotto|produs|del? produc?to))?"
    r"|k[oó]d(?: produktu| zboží)?|артикул|код(?: товара| товару)?|varenummer|tuotenumero|tootekood"
    r"|šifra|cikkszám|ürün kodu|商品コード|品番",
    "style": rf"style{_NUMBER}",
    "gtin": r"ean(?:-?13)?|upc|gtin|isbn(?:-13)?|barcode|штрихкод",
    "isbn10": r"isbn-?10",
    "mpn": rf"mpn|(?:manufacturer |mfr\.? |item )?(?:part|model){_NUMBER}|herstellernummer",
    "brand": r"brand|manufacturer|marke|hersteller|marque|marca|merk|producent|бренд",
    "condition": r"(?:item )?condition|zustand|état|condizione|состояние",
}
_LABELLED = re.compile(
    rf"(?:{'|'.join(f'(?P<{key}>{label})' for key, label in _LABELS.items())})"
    r"(?:\.? ?[:#：] ?#?|\.? |\.?$|(?<=#))(?P<value>.*)",
    re.IGNORECASE,
)
_ID_IN_PATH = re.compile(
    r"(?<![A-Za-z\d])(?=[A-Z]*\d)[A-Z\d]{9,14}(?=/|$)|(?<!\d)\d{5,15}(?=/|\.\w+$|$)"
)
_ID_IN_QUERY = re.compile(r"(?:^|&)(?:products?_?id|item_?id|pid|sku)=(\w[\w-]*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ShownDetails:
    offer: Offer
    headline_sku: str | None
    """The code that stands by the heading, which is the one that buyers know the item by."""
    is_of_one_item: bool
    """Whether a code or brand stands by the heading, as it does not on a category's page."""


def shown_details(layout: PageLayout) -> ShownDetails:
    """Values that follow a label, as in "SKU: A-17" or in a table of two columns.

    The reach is the same whatever else the page shows, so that the SKU is too.
    """
    found: dict[str, str] = {}
    headline: set[str] = set()
    for index, line in layout.near(_REACH):
        if not (pair := _labelled(layout, index, line) or _marked_code(layout, index, line)):
            continue
        field, value = pair
        if field in ("sku", "style", "gtin", "isbn10", "mpn"):
            value = value.partition(" ")[0].strip(",;|()") if re.match(r"\S*\d", value) else ""
        if 0 < len(value) < 60 and field not in found and not layout.foreign(line.elements[-1]):
            found[field] = value
            if layout.distance(index) <= _HEADLINE:
                headline.add(field)
    code = found.get("gtin")
    # Some shops keep their own item number in the place for a barcode. One may pass for a UPC-E or
    # an ISBN-10 by chance, so only a full GTIN is surely not the SKU.
    sku = plausible_code(found.get("sku") or (None if padded_gtin(code) else code))
    offer = Offer(
        sku=sku,
        gtin=gtin14(code) or gtin14(found.get("isbn10")),
        mpn=plausible_code(found.get("mpn") or found.get("style")),
        brand=tidy(found.get("brand")),
        condition=condition_in(found.get("condition")),
    )
    return ShownDetails(offer, sku if "sku" in headline else None, bool(headline - {"condition"}))


def _labelled(layout: PageLayout, index: int, line: Line) -> tuple[str, str] | None:
    """A label starts one of the line's elements, and its value follows here or on the next line."""
    for start in line.starts[:4]:
        if (start or not layout.is_heading(index)) and (match := _LABELLED.match(line.text, start)):
            field, value = next(key for key in _LABELS if match[key]), match["value"].strip()
            if field in ("brand", "condition") and value and ":" not in line.text:
                return None
            below = None if value else layout.line(index + 1)
            return field, below.text if below else value
    return None


def _marked_code(layout: PageLayout, index: int, line: Line) -> tuple[str, str] | None:
    last = line.text[line.starts[-1] :]
    is_code = layout.distance(index) <= _HEADLINE and len(last) < 30 and " " not in last
    return ("sku", last) if is_code and _CODE_MARKS.search(marks(line.elements[-1])) else None


def id_in_url(page: HtmlPage) -> str | None:
    """The item's number in the URL, provided that the page also uses it as a value."""
    for url in (page.canonical_url, page.url):
        parts = urlsplit(url)
        for code in _ID_IN_QUERY.findall(parts.query) or _ID_IN_PATH.findall(parts.path)[-1:]:
            as_values = (f'"{code}"', f"'{code}'", f">{code}<", f":{code},")
            if any(map(page.has, as_values)):
                return plausible_code(code)
    return None


def category_on(layout: PageLayout) -> str | None:
    """The breadcrumb trail, less the home page and the product itself."""
    page, trail = layout.page, []
    boxes = (box for box in _breadcrumbs(page) if box.tag != "a")
    for link in next(filter(None, (box.css("a[href]") for box in boxes)), [])[:12]:
        text, url = tidy(link.text()), page.link(link.attributes.get("href"))
        if text and url and text not in trail and text != layout.name and not page.is_own(url):
            trail.append(text)
    return " > ".join(trail[1:]) or None


def _breadcrumbs(page: HtmlPage) -> Iterator[LexborNode]:
    """The first mostly holds the trail, and then the rest of the page is not searched."""
    if first := page.document.css_first(_BREADCRUMBS):
        yield first
        yield from page.document.css(_BREADCRUMBS)[1:12]
