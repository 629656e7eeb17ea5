"""Leaves out the rows that a price list has for its readers: headings, totals and footnotes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from pricelake.core.tables.table import Row, Table, is_blank
from pricelake.core.tables.words import key, listed
from pricelake.importing import plain_cells
from pricelake.importing.cells import Cells, Mask, mask
from pricelake.importing.chunks import Chunk, ChunkedRows, chunks_of

HEADINGS, TOTALS = "of headings or notes", "of totals"
_TOTALS = frozenset(map(key, listed("rows", "totals")))
_COUNTED = re.compile(r"\(.*\)$|:.*")
_MARKED = re.compile(r"^[*#=(-]|[:.!]$")
_UNSPLIT = re.compile(r"[,;\t|]\W{0,2}\d")


def products_of(table: Table, chosen: Mapping[str, int]) -> Table:
    prices = [chosen[field] for field in ("price", "sale_price") if field in chosen]
    codes = {chosen[field] for field in ("sku", "url", "gtin") if field in chosen}

    def filled(row: Row) -> dict[int, str]:
        """A heading may repeat the headers beside it."""
        cells = {at: str(cell).strip() for at, cell in enumerate(row.cells) if not is_blank(cell)}
        return {at: text for at, text in cells.items() if [text] != table.headers[at : at + 1]}

    # Where products mostly have only a name and a price, a name alone is one without a price.
    sample = (filled(row).keys() for row in islice(table.rows(), 1000) if not row.fault)
    bare = [cells <= {chosen["name"], *prices} for cells in sample if cells & set(prices)]
    is_bare = not table.sheet and 2 * sum(bare) >= len(bare)

    def reason(row: Row, *, is_last: bool) -> str | None:
        cells = filled(row)
        if not cells or len(row.cells) > len(table.headers):
            return None
        at, text = next(iter(cells.items()))
        if chosen["name"] in cells and at not in codes:
            at, text = chosen["name"], cells[chosen["name"]]
        if _is_total(text) and cells.keys() & {chosen["name"], *codes} <= {at}:
            return TOTALS
        if len(cells) > 1 or not prices or not any(map(str.isalpha, text)):
            return None
        if row.fault:  # It may be a row with other delimiters, or where the file was cut off.
            is_cut_off = is_last and len(text.split()) < 4 and not _MARKED.search(text)
            return None if is_cut_off or _UNSPLIT.search(text) else HEADINGS
        is_product = (
            is_bare and at == chosen["name"] and not (text.isupper() or _MARKED.search(text))
        )
        return None if is_product else HEADINGS

    def plain_products(chunk: Chunk) -> Mask:
        """Rows with a name and a code, or with a price and a name that is not that of a total."""
        names, others = chunk.columns[chosen["name"]], codes - {chosen["name"]}
        is_named = plain_cells.filled(names, table.headers[chosen["name"]]) & chunk.unmarked
        found = np.zeros(len(chunk), bool)
        for at in others:
            if (is_named & ~found).any():
                found |= is_named & plain_cells.filled(chunk.columns[at], table.headers[at])
        for at in set(prices) - {chosen["name"]} if (is_named & ~found).any() else ():
            is_priced = mask(plain_cells.amounts(chunk.columns[at]).values.is_valid())
            if not any(map(str.isdigit, table.headers[at])):  # Else it may be the header again.
                rest = is_named & is_priced & ~found
                is_total = names.where(_is_total, rest & ~_starts_no_total(names))
                found |= rest & ~is_total
        return found

    def chunks() -> Iterator[Chunk]:
        following = chunks_of(table)
        chunk = next(following, None)
        while chunk:
            after, marked = next(following, None), dict(chunk.marked)
            for position, row in chunk.rows(~plain_products(chunk)):
                is_last = not after and position == len(chunk) - 1
                if not row.skipped and (why := reason(row, is_last=is_last)):
                    marked[position] = row._replace(skipped=why)
            yield replace(chunk, marked=marked)
            chunk = after

    return replace(table, rows=ChunkedRows(chunks))


def _is_total(cell: object) -> bool:
    text = str(cell).strip()
    return len(text) < 60 and key(_COUNTED.sub("", text)) in _TOTALS


def _starts_no_total(names: Cells) -> Mask:
    starts = "|".join(total[:3] for total in _TOTALS)
    return names.matches("(?s)[A-Za-z0-9]{3}.*") & ~names.matches(f"(?is)(?:{starts}).*")
