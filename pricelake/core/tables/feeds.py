"""Google Merchant feeds (RSS, Atom or tab-separated) as tables, for `import` and the crawler."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from lxml import etree

from pricelake.core.errors import PricelakeError
from pricelake.core.tables.dates import in_utc
from pricelake.core.tables.table import Row, Table, below, find_header

Opener = Callable[[], io.BufferedIOBase]

EXTRACTOR = "merchant-feed"
RATE = ("country", "region", "service", "price")
"""The parts of a shipping rate, in the order in which a text feed joins them with colons."""

_PARTS = {
    "shipping": RATE,
    "installment": ("months", "amount", "downpayment"),
    "subscription_cost": ("period", "period_length", "amount"),
}
_LOCAL = ("{*}region", "{*}postal_code", "{*}location_id", "{*}location_group_name")
_SALE, _SALE_DATES = "sale_price", "sale_price_effective_date"
_ALWAYS = ("id", "title", "price", _SALE, _SALE_DATES)
_IF_GIVEN = (
    *("link", "availability", "condition", "gtin", "mpn", "brand", "product_type"),
    *("description", "image_link", "color", "size", "multipack", "is_bundle"),
    *("unit_pricing_measure", *_PARTS),
)
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_MAX_LINES_IN_ROW = 500
_CUT = "the feed may be cut off in this row, as no line break ends it"
_GOOGLE = re.compile(r"\{https?://base\.google\.com/")
_PLAIN = re.compile(r"[^{]|\{http://(?:www\.w3\.org/2005/Atom|purl\.org/(?:rss|atom))")


def xml_table(opener: Opener) -> Table:
    given = {name for _, item in _items(opener) for name in item}
    names = [*_ALWAYS, *(name for name in _IF_GIVEN if name in given)]
    if given and "price" not in given:
        raise PricelakeError("no item has a g:price. Give a Google Merchant feed.")

    def rows() -> Iterator[Row]:
        return (Row(line, [item.get(name) for name in names]) for line, item in _items(opener))

    return Table(names, rows)


def tabbed_table(lines: Callable[[], Iterator[str]], *, is_fetched: bool = False) -> Table:
    """`lines` keep their ends, and the first is the header.

    `is_fetched`: nobody has seen that it is whole, so a last amount that could go on is not read.
    """
    header = find_header([Row(1, _cells(next(lines(), "")))], {})
    ends_in_amount = attribute(header.names[-1]) in ("price", _SALE, "shipping")

    def rows() -> Iterator[Row]:
        endings: set[str] = set()
        for number, text, cells in _records(lines(), len(header.names)):
            ending = _ending(cells[-1]) if ends_in_amount else ""
            # A feed has no mark for its end, but one cut within "1299.00 EUR" ends as no row did.
            is_odd = ending and ending != "code" and ending not in (endings or {ending} - {"0"})
            is_cut = not text.endswith(("\n", "\r")) and (
                is_odd or (is_fetched and _could_go_on(ending, endings))
            )
            for row in below(header, [Row(number, cells)]):
                yield row._replace(fault=_CUT) if is_cut else row
                endings |= {ending} - {""}

    return Table(header.names, rows)


def _ending(amount: str) -> str:
    """How an amount is written from its units on, such as "0.00", unless it ends in a code."""
    if re.search(r"\d ?[A-Z]{3}$", amount):
        return "code"
    found = re.search(r"\d(?:[.,]\d*)?\D*$", amount[-40:])
    return re.sub(r"\d", "0", found[0]) if found else ""


def _could_go_on(ending: str, others: set[str]) -> bool:
    """Whether it is a whole number, or the beginning of another way to end, as "0.0" of "0.00"."""
    return ending == "0" or bool(
        ending and any(one.startswith(ending) for one in others - {ending})
    )


def _records(lines: Iterable[str], width: int) -> Iterator[tuple[int, str, list[str]]]:
    """Each row's line, text and cells. A quoted cell may go on over lines, but never over a row."""
    held: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        if held and (line.count("\t") + 1 >= width or len(held) > _MAX_LINES_IN_ROW):
            yield from ((at, text, _cells(text)) for at, text in held)
            held = []
        if not held and '"' not in line:
            yield number, line, _cells(line)
            continue
        held.append((number, line))
        text = "".join(text for _, text in held)
        try:
            [cells] = csv.reader([text], delimiter="\t", strict=True)
        except csv.Error:
            continue
        if len(cells) == width and not any("\t" in cell and "\n" in cell for cell in cells):
            yield held[0][0], text, cells
        else:
            yield from ((at, text, _cells(text)) for at, text in held)
        held = []
    yield from ((at, text, _cells(text)) for at, text in held)


def _cells(line: str) -> list[str]:
    cells = line.rstrip("\r\n").split("\t")
    return [one[1:-1].replace('""', '"') if _QUOTED.fullmatch(one) else one for one in cells]


def on_sale_at(table: Table, at: datetime) -> Table:
    """The table without the sale prices whose dates do not cover this time."""
    names = [attribute(header) for header in table.headers]
    if _SALE not in names or _SALE_DATES not in names:
        return table
    price, dates = names.index(_SALE), names.index(_SALE_DATES)

    def current(row: Row) -> Row:
        cells = list(row.cells)
        if row.fault:
            return row
        try:
            if cells[price] and cells[dates] and not _covers(str(cells[dates]), at):
                cells[price] = None
        except (ValueError, OverflowError):
            return Row(row.line, cells, f"the sale's dates {cells[dates]!r:.80} cannot be read")
        return Row(row.line, cells[:dates] + cells[dates + 1 :])

    headers = [header for at, header in enumerate(table.headers) if at != dates]
    return replace(table, headers=headers, rows=lambda: map(current, table.rows()))


def attribute(header: str) -> str:
    """The name in a header such as "sale price" or "shipping(country:price)"."""
    return re.sub(r"\(.*:.*", "", header).strip(' "\r\n').lower().replace(" ", "_")


def is_feed(headers: Iterable[str]) -> bool:
    return set(map(attribute, headers)) >= {"id", "title", "price"}


def _covers(dates: str, at: datetime) -> bool:
    """ISO 8601 start/end. An end with no time of day lasts that whole day."""
    if not dates.strip():
        return True
    start, end = (part.strip() for part in dates.split("/"))
    if start and at < in_utc(datetime.fromisoformat(start)):
        return False
    rest_of_day = timedelta(days=len(end) <= len("2000-01-01"))
    return not end or at < in_utc(datetime.fromisoformat(end)) + rest_of_day


def _items(opener: Opener) -> Iterator[tuple[int, dict[str, str]]]:
    """Each item's line and attributes. Only one item is in memory at a time."""
    with opener() as file:
        parsed = etree.iterparse(file, tag=("{*}item", "{*}entry"), resolve_entities=False)
        for _, item in parsed:
            if next(item.iter(etree.Entity), None) is not None:
                raise PricelakeError(
                    f"line {item.sourceline}: an XML entity is used. Write its text in its place."
                )
            yield item.sourceline, _attributes(item)
            item.clear()
            while item.getprevious() is not None:
                del item.getparent()[0]


def _attributes(item: etree._Element) -> dict[str, str]:
    found: dict[str, str] = {}
    children = list(item.iterchildren("{*}*"))
    # Atom has an id of its own, which Google's outranks.
    for child in (one for space in (_GOOGLE, _PLAIN) for one in children if space.match(one.tag)):
        name = child.tag.rpartition("}")[2]
        text = str(child.xpath("string()")).strip()
        if name in _PARTS and len(child):
            text = _joined(child, _PARTS[name])
        if name == "shipping" and name in found:
            found[name] += f",{text}"
        elif name == "link" and child.get("rel", "alternate") == "alternate":
            text = text or child.get("href", "")
        if text:
            found.setdefault("description" if name == "summary" else name, text)
    return found


def _joined(attribute: etree._Element, names: Iterable[str]) -> str:
    """An attribute's parts, as a text feed writes them."""
    parts = {name: attribute.findtext(f"{{*}}{name}") or "" for name in names}
    if "region" in parts:
        parts["region"] = next(filter(None, map(attribute.findtext, _LOCAL)), "").replace(",", " ")
        parts["service"] = ""
    return ":".join(part.strip().replace(":", " ") for part in parts.values())
