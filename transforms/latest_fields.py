"""Which fields an observation read, as the bits of one number, and the SQL that picks each latest.

Rows are joined by their number, because an aggregate over wide strings is slow and cannot spill.
"""

from pricelake.core.offer import OFFER_FIELDS, PRICE_NOTES
from pricelake.transforms.workspace import Workspace

_READ_WITH = {
    **{field: field for field in (*OFFER_FIELDS, "page_reading")},
    # These mean nothing apart from the price, so they are read whenever it is.
    **dict.fromkeys(("currency", "price_max", "price_seen", *PRICE_NOTES), "price"),
    "stock_seen": "availability",
    **dict.fromkeys(("site", "status", "last_seen", "batch_id", "attributes_id"), "last_seen"),
}
_BITS = {field: 1 << n for n, field in enumerate(dict.fromkeys(_READ_WITH.values()))}


def split_observations(work: Workspace) -> None:
    """Make the table `new_facts`."""
    stated = [field for field in _BITS if field in OFFER_FIELDS]
    bits = (f"if(list_contains(unread, '{field}'), 0, {_BITS[field]})" for field in stated)
    work.run("sql/dedupe/attributes", fields=" | ".join([str(_BITS["last_seen"]), *bits]))


def make_offer_states(work: Workspace) -> None:
    work.run("sql/dedupe/latest_readings", **{field: str(bit) for field, bit in _BITS.items()})
    ages = range(1, (work.count("(SELECT DISTINCT age FROM latest_readings)") or 1) + 1)

    def latest(field: str) -> str:
        bit = _BITS[_READ_WITH[field]]
        new = " ".join(f"WHEN r{age}.gives & {bit} <> 0 THEN r{age}.{field}" for age in ages)
        return f"CASE {new} ELSE kept.{field} END AS {field}"

    joins = (f"LEFT JOIN (FROM new_rows WHERE age = {n}) r{n} USING (offer_id)" for n in ages[1:])
    work.run(
        "sql/dedupe/offer_states",
        latest_fields=", ".join(map(latest, _READ_WITH)),
        older_rows=" ".join(joins),
        all_fields=str(sum(_BITS.values())),
    )
