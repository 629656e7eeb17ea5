"""Refuses a table in which the price to pay may be in a column that is not read."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from pricelake.core.currencies import is_sign
from pricelake.core.errors import PricelakeError
from pricelake.core.tables import amounts, headers
from pricelake.core.tables.table import Table, is_blank
from pricelake.core.tables.words import listed
from pricelake.core.text import words
from pricelake.importing.chunks import chunks_of

SAMPLE = 200
"""Filled cells by which a column is judged."""
_NO_PRICE = re.compile(r"\W*|0*[.,]?0*|1|n/a|null|nan|none", re.IGNORECASE)
_CENTS = re.compile(r"\d[.,]\d\d$")


def says(header: str, kind: str) -> bool:
    """Whether the header has a word of that list in words.toml."""
    said = words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:200]))
    return any(fnmatchcase(word, pattern) for pattern in listed("amounts", kind) for word in said)


def check(table: Table, chosen: Mapping[str, int], stated: Mapping[str, str]) -> None:
    if stated.get("price") == "":
        return
    is_priced = bool(chosen.keys() & {"price", "sale_price"})
    suspects = {}
    for at, header in enumerate(table.headers):
        if at in chosen.values() or not header or "%" in header or says(header, "cost"):
            continue
        is_price = says(header, "price") or is_sign(header)
        is_sale = says(header, "sale") and (is_price or len(words(header)) == 1)
        if not is_priced:
            if is_price or not says(header, "other"):
                suspects[at] = is_price or is_sale or bool(headers.currency_sign(header))
        elif says(header, "other") or (is_sale and "sale_price" in stated):
            continue
        elif is_sale or (is_price and "price" not in stated):  # Else the user has chosen.
            suspects[at] = True
    filled: dict[int, list[object]] = {at: [] for at in suspects}
    for chunk in chunks_of(table) if suspects else ():
        for at, cells in filled.items():
            if room := SAMPLE - len(cells):
                is_telling = chunk.columns[at].where(_is_telling, chunk.unmarked)
                cells += chunk.columns[at].at(is_telling.nonzero()[0][:room])
    doubtful = [
        table.headers[at]
        for at, cells in filled.items()
        if 2 * sum(_is_money(cell, is_headed_so=suspects[at]) for cell in cells) > len(cells)
    ]
    if doubtful:
        field = "sale_price" if says(doubtful[0], "sale") else "price"
        raise PricelakeError(
            f"{headers.listed(doubtful)} may hold prices, but would not be read. Give each its "
            f'field, as in --column "{field}={doubtful[0]:.60}", or leave it out with '
            f'--ignore-column "{doubtful[0]:.60}".'
        )


def _is_telling(cell: object) -> bool:
    """Zeros and dashes stand for no price, and ones may be flags."""
    return not (is_blank(cell) or _NO_PRICE.fullmatch(str(cell)))


def _is_money(cell: object, *, is_headed_so: bool) -> bool:
    if not (amount := next(iter(amounts.meanings(cell).values()), None)):
        return False
    if amount.sign:
        return is_sign(amount.sign)
    return is_headed_so or bool(_CENTS.search(str(cell)))
