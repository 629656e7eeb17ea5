"""The sites of a file that has a column for the shop."""

from collections.abc import Iterable

import numpy as np
from slugify import slugify

from pricelake.config.site_files import check_is_one_site, site_files, site_or_default
from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError
from pricelake.core.tables.table import Row
from pricelake.core.text import tidy
from pricelake.importing.cells import Mask, grouped
from pricelake.importing.chunks import Chunk
from pricelake.lake.home import Home


def rows_by_shop(chunk: Chunk, column: int | None) -> dict[str | None, Mask]:
    """The rows that are not skipped. With no column, they are all under None."""
    is_offer = np.ones(len(chunk), bool)
    is_offer[[at for at, row in chunk.marked.items() if row.skipped]] = False
    if column is None:
        return {None: is_offer}
    groups = grouped(is_offer, chunk.unmarked, chunk.columns[column].text)
    is_first = np.zeros(len(chunk), bool)
    is_first[groups.firsts] = True
    found: dict[str | None, Mask] = {}
    for position, row in chunk.rows(is_first & is_offer):
        shop = _shop_in(row, column)
        found[shop] = (groups.numbers == groups.numbers[position]) | found.get(shop, False)
    return found


def _shop_in(row: Row, column: int) -> str:
    if row.fault:
        raise PricelakeError(f"line {row.line}: {row.fault}, so its shop is unknown. Correct it.")
    cell = row.cells[column]
    if not (shop := None if cell is None else tidy(str(cell))):
        raise PricelakeError(f"line {row.line} names no shop. Fill the cell, or remove the row.")
    return shop


def sites_of(home: Home, shops: Iterable[str]) -> dict[str, Site]:
    """Each shop's site: one that has a file under that name, whatever its case, or a new one."""
    known = {name.lower(): name for name in site_files(home)}
    named: dict[str, str] = {}
    for shop in dict.fromkeys(shops):
        slug = slugify(shop, regex_pattern=r"[^a-z0-9_.]+|\.\.+", max_length=63).strip("-_.")
        if not (name := known.get(slug, slug)):
            raise PricelakeError(
                f"the shop {shop!r:.80} gives no site name. Use letters or digits."
            )
        check_is_one_site(home, name)
        if named.setdefault(name, shop) != shop:
            raise PricelakeError(
                f"the shops {named[name]!r:.80} and {shop!r:.80} would both be the site {name}. "
                "Spell them alike if they are one shop, or rename one."
            )
    return {shop: site_or_default(home, name) for name, shop in named.items()}
