"""What the visible page tells besides price and stock: codes, brand, condition and category."""

import re
from urllib.parse import urlsplit

from lake.barcodes import gtin14
from lake.offer import Offer
from lake.text import tidy
from spiders.extraction.item_details import condition_in, plausible_code
from spiders.extraction.page import Page
from spiders.extraction.view import View

_NUMBER = r"(?:\.? ?(?:number|no|nr|#|code|id))"
_LABELS = {
    "sku": rf"sku{_NUMBER}?|(?:item|product|article|art|stock|catalog(?:ue)?|style){_NUMBER}"
    r"|art(?:ikel)?\.?[ -]?(?:nummer|nr)|bestell-?n(?:umme)?r|(?:nr )?r[ée]f(?:[ée]rence|erencia)?"
    r"|c[oó]d(?:e|igo|ice)?\.?(?: (?:produit|article|articolo|prodotto|produs|del? produc?to))?"
    r"|k[oó]d(?: produktu| zboží)?|артикул|код(?: товара| товару)?|varenummer|tuotenumero|tootekood"
    r"|šifra|cikkszám|ürün kodu|商品コード|品番",
    "gtin": r"ean(?:-?13)?|upc|gtin|isbn(?:-13)?|barcode|штрихкод",
    "mpn": rf"mpn|(?:manufacturer |mfr\.? |item )?(?:part|model){_NUMBER}|herstellernummer",
    "brand": r"brand|manufacturer|marke|hersteller|marque|marca|merk|producent|бренд",
    "condition": r"(?:item )?condition|zustand|état|condizione|состояние",
}
_LABELLED = re.compile(
    rf"(?:^|(?<=[|•] )|(?<=\d ))(?:{'|'.join(f'(?P<{key}>{label})' for key, label in _LABELS.items())})"
    r"(?:\.? ?[:#：] ?#?|\.? |\.?$|(?<=#))(?P<value>.*)",
    re.IGNORECASE,
)
_ID_IN_PATH = re.compile(
    r"(?<![A-Za-z\d])(?=[A-Z]*\d)[A-Z\d]{9,14}(?=/|$)|(?<!\d)\d{5,15}(?=/|\.\w+$|$)"
)
_ID_IN_QUERY = re.compile(r"(?:^|&)(?:products?_?id|item_?id|pid|sku)=(\w[\w-]*)", re.IGNORECASE)
_CRUMBS = "[class*=readcrumb] a[href], [aria-label*=readcrumb] a[href]"


def labelled_details(view: View) -> Offer:
    """Values that follow a label, as in "SKU: A-17" or in a table of two columns."""
    found: dict[str, str] = {}
    for index, line in view.near(240):
        match = _LABELLED.search(line.text) if len(line.text) < 80 else None
        if not match or view.is_heading(index):
            continue
        field = next(key for key in _LABELS if match[key])
        value = match["value"].strip()
        if field in ("brand", "condition") and value and ":" not in line.text:
            continue
        if not value and index + 1 < len(view.lines):
            value = view.lines[index + 1].text
        if field in ("sku", "gtin", "mpn"):
            value = value.partition(" ")[0].strip(",;|()")
            value = value if re.search(r"\d", value) else ""
        if value and len(value) < 60 and field not in found and not view.foreign(line.elements[0]):
            found[field] = value
    barcode = gtin14(found.get("gtin"))
    return Offer(
        # Some shops keep their own item number in the place for a barcode.
        sku=plausible_code(found.get("sku") or (None if barcode else found.get("gtin"))),
        gtin=barcode,
        mpn=plausible_code(found.get("mpn")),
        brand=tidy(found.get("brand")),
        condition=condition_in(found.get("condition")),
    )


def id_in_address(page: Page) -> str | None:
    """The item's number in the address, provided that the page also uses it as a value."""
    for url in (page.canonical_url, page.url):
        address = urlsplit(url)
        for code in _ID_IN_QUERY.findall(address.query) or _ID_IN_PATH.findall(address.path)[-1:]:
            if any(
                form in page.html for form in (f'"{code}"', f"'{code}'", f">{code}<", f":{code},")
            ):
                return plausible_code(code)
    return None


def category_on(view: View) -> str | None:
    """The breadcrumb trail, less the home page and the product itself."""
    page, trail = view.page, []
    for link in page.document.css(_CRUMBS)[:12] if "readcrumb" in page.html else []:
        text, url = tidy(link.text()), page.link(link.attributes.get("href"))
        if text and url and text not in trail and text != view.name and not page.is_own(url):
            trail.append(text)
    return " > ".join(trail[1:]) or None
