"""What a Google Merchant feed's attributes say of its offers, as ordinary columns."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import zip_longest

from pricelake.core.quantities import pack_size
from pricelake.core.tables import amounts, headers
from pricelake.core.tables.amounts import Amount
from pricelake.core.tables.feeds import EXTRACTOR, RATE, attribute, is_feed
from pricelake.core.tables.table import Row, Table, is_blank

Item = dict[str, object]

_GIVES = {
    "color": ("variant",),
    "colour": ("variant",),
    "size": ("variant",),
    "multipack": (),
    "is_bundle": (),
    "unit_pricing_measure": ("quantity", "unit"),
    "subscription_cost": ("conditional_price", "price_condition"),
    "installment": (),
    "shipping": ("shipping",),
}
_MONEY = ("price", "sale_price", "conditional_price", "shipping")
_WITH_DOT = re.compile(r"(\d{1,12}\.\d{1,12}) ?([A-Z]{3})")
_WITH_COMMA = re.compile(r",\d\d? ?[A-Z]{3}$")
_NEXT_RATE = re.compile(r",(?=\s*(?:[A-Za-z]{2})?:|(?<=[A-Z]{3},))")
_ROUNDING = Decimal("0.02")
_STATE_THE_FULL_PRICE = frozenset({"ARS", "BRL", "CLP", "COP", "MXN", "PEN"})
"""In Latin America, a price beside instalments has never been the down payment."""


def has_attributes(table: Table) -> bool:
    """If not, `with_attributes_read` changes only amounts that end in a currency's code."""
    return not _GIVES.keys().isdisjoint(map(attribute, table.headers))


def with_attributes_read(
    table: Table, country: str | None, locale: str | None, stated: Mapping[str, str]
) -> Table:
    """Any other table than a feed is left as it is, and so are the user's `stated` columns."""
    if not is_feed(table.headers):
        return table
    own = {at for header in stated.values() for at in headers.columns_of(table.headers, header)}
    names = [attribute(header) for header in table.headers]
    has_variant = "variant" in {*stated, *headers.fields_named(table.headers)}
    unused = {"color", "colour", "size"} if has_variant else set()
    read = {at for at, name in enumerate(names) if name in _GIVES.keys() - unused} - own
    kept = [at for at in range(len(names)) if at not in read]
    given = dict.fromkeys(field for at in sorted(read) for field in _GIVES[names[at]])
    others = ["" if at in read else header for at, header in enumerate(table.headers)]
    fields = {at: field for field, at in headers.matched(others, stated).items()}
    added = [field for field in given if field not in fields.values()]
    rates = [at for at in sorted(read) if names[at] == "shipping"]

    ids, writes_commas = Counter[object](), False
    for row in (row for row in table.rows() if not row.fault):
        ids[str(row.cells[names.index("id")])] += 1
        writes_commas |= bool(_WITH_COMMA.search(str(row.cells[names.index("price")])))

    def as_offer(row: Row) -> Row:
        if row.fault:
            return row
        item: Item = {field: row.cells[at] for at, field in fields.items()}
        said = {names[at]: str(row.cells[at]).strip() for at in read if not is_blank(row.cells[at])}
        # The variant is no part of a feed's identity, so it cannot tell rows of one id apart.
        if "variant" in added and ids[str(row.cells[names.index("id")])] == 1:
            item["variant"] = " / ".join(filter(None, map(said.get, ("color", "colour", "size"))))
        if "shipping" in added:
            cells = [(table.headers[at], row.cells[at]) for at in rates]
            item["shipping"] = _shipping(cells, country, locale)
        _read_contents(item, said)
        _read_payments(item, said)
        for field in () if writes_commas else item.keys() & _MONEY:
            if exact := _WITH_DOT.fullmatch(str(item[field]).strip()):
                item[field] = Amount(Decimal(exact[1]), exact[2])
        cells_kept = (item[fields[at]] if at in fields else row.cells[at] for at in kept)
        return row._replace(cells=[*cells_kept, *map(item.get, added)])

    return replace(
        table,
        headers=[*(table.headers[at] for at in kept), *added],
        rows=lambda: map(as_offer, table.rows()),
        extractor=EXTRACTOR if "variant" in added else table.extractor,
    )


def _read_contents(item: Item, said: Mapping[str, str]) -> None:
    """A shop's own pack or bundle carries the codes of the single item, which it is not."""
    name, packed = str(item.get("name") or ""), re.fullmatch(r"\d{1,3}", said.get("multipack", ""))
    count = int(packed[0]) if packed else 1
    is_bundle = said.get("is_bundle", "").lower() in ("yes", "y", "true", "1")
    if count > 1 or is_bundle:
        item["gtin"] = item["mpn"] = None
    if name and count > 1 and not re.search(rf"(?i)\b{count}( ?x ?\d|[ -]?(pack|pk)\b)", name):
        item["name"] = f"{name} ({count} pack)"
    if name and is_bundle:
        item["name"] = f"{item['name']} (bundle)"
    if measure := said.get("unit_pricing_measure"):
        quantity, unit = pack_size(re.sub(r"(?i) ?ct$", " pack", measure))
        # It ought to be that of the whole pack, but many feeds give one piece's.
        if quantity and count > 1 and pack_size(name) == (quantity, unit):
            quantity, unit = pack_size(str(item["name"]))
        item["quantity"], item["unit"] = quantity, unit


def _read_payments(item: Item, said: Mapping[str, str]) -> None:
    """With a contract, `price` is only what is paid at the checkout."""
    price = item.get("sale_price") or item.get("price")
    if re.search("[1-9]", said.get("subscription_cost", "")):
        if (amount := _amount(price)) and amount.number:
            item["conditional_price"], item["price_condition"] = price, "subscription"
    elif not re.search("[1-9]", plan := said.get("installment", "")) or _is_full(price, plan):
        return
    item["price"] = item["sale_price"] = None


def _is_full(price: object, plan: str) -> bool:
    """Whether a price is the whole of it, beside a plan of months:amount:down payment."""
    months, each, down, *_ = map(_amount, f"{plan}::".split(":"))
    if not ((asked := _amount(price)) and months and each):
        return False
    if down:
        return down.number < asked.number
    # Older feeds give the down payment as the price.
    is_whole = abs(months.number * each.number - asked.number) <= asked.number * _ROUNDING
    return is_whole or asked.sign in _STATE_THE_FULL_PRICE


def _amount(cell: object) -> Amount | None:
    return next(iter(amounts.meanings(cell).values()), None)


def _shipping(cells: list[tuple[str, object]], country: str | None, locale: str | None) -> object:
    """The lowest rate that holds for all of the country. With none known, the feed may have one."""
    rates = []
    for header, cell in cells:
        named = re.search(r"\((.*:.*)\)", header)
        if ":" not in str(cell):
            rates += [] if is_blank(cell) else [{"price": cell}]
            continue
        for rate in _NEXT_RATE.split(str(cell)):
            parts = [part.strip() for part in rate.split(":")]
            usual = RATE if len(parts) >= len(RATE) else ("country", "price")
            keys = map(attribute, named[1].split(":")) if named else usual
            rates.append(dict(zip_longest(keys, parts, fillvalue="")))
    countries = {str(rate.get("country", "")).upper() for rate in rates} - {""}
    if not country:
        country = countries.pop() if len(countries) == 1 else (locale or "").rpartition("_")[2]
    prices = [
        rate.get("price")
        for rate in rates
        if str(rate.get("country", "")).upper() in (country, "")
        if not any(map(rate.get, ("region", "postal_code", "location_id", "location_group_name")))
    ]
    readable = [(amount.number, at) for at, one in enumerate(prices) if (amount := _amount(one))]
    return prices[min(readable)[1]] if readable else next(iter(prices), None)
