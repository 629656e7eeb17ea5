"""Google Merchant feeds (RSS, Atom or tab-separated) as tables, for `import` and the crawler."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from lxml import etree

from pricelake.core.errors import PricelakeError
from pricelake.core.tables.dates import in_utc
from pricelake.core.tables.table import Row, Table, below, find_header

Opener = Callable[[], io.BufferedIOBase]

_SALE, _SALE_DATES = "sale_price", "sale_price_effective_date"
_ALWAYS = ("id", "title", "price", _SALE, _SALE_DATES)
_IF_GIVEN = (
    *("link", "availability", "condition", "gtin", "mpn", "brand", "product_type"),
    *("description", "image_link", "shipping"),
)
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


def tabbed_table(body: bytes) -> Table:
    def lines() -> Iterator[Row]:
        with io.TextIOWrapper(io.BytesIO(body), encoding="utf-8-sig", newline="") as text:
            reader = csv.reader(text, delimiter="\t")
            try:
                yield from (Row(reader.line_num, cells) for cells in reader)
            except csv.Error as error:
                raise PricelakeError(f"line {reader.line_num}: {error}.") from error

    header = find_header(lines(), {})
    return Table(header.names, lambda: below(header, lines()))


def on_sale_at(table: Table, at: datetime) -> Table:
    """The table without the sale prices whose dates do not cover this time."""
    names = [_attribute(header) for header in table.headers]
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
    return Table(headers, lambda: map(current, table.rows()), table.notes)


def _attribute(header: str) -> str:
    return header.lower().replace(" ", "_")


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
        if name == "shipping":  # The first rate, and never the item's price.
            text = child.findtext("{*}price") or ""
        elif name == "link" and child.get("rel", "alternate") == "alternate":
            text = text or child.get("href", "")
        if text:
            found.setdefault("description" if name == "summary" else name, text)
    return found
