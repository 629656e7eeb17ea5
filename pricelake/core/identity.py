"""What makes one offer: an item of a site, in one variant, from one seller, in one condition.

The item is the platform's id, else the SKU, else the page, else the name. The rule is given for
Python and for DuckDB, and a test holds the two equal. Offer ids rest on the text of these keys.
"""

from pricelake.core.offer import Offer, Reading

MACROS = """
CREATE TEMP MACRO item_key(item_id, sku, page, name) AS
    coalesce('id:' || item_id, 'sku:' || sku, 'url:' || page, 'name:' || lower(name));
CREATE TEMP MACRO label_key(label) AS coalesce(lower(label), '');
CREATE TEMP MACRO condition_key(condition) AS coalesce(condition, 'new');
CREATE TEMP MACRO qualifiers(variant, seller, condition) AS
    [label_key(variant), label_key(seller), condition_key(condition)];
CREATE TEMP MACRO offer_key(item_id, sku, page, name, variant, seller, condition) AS
    [item_key(item_id, sku, page, name)] || qualifiers(variant, seller, condition);
"""


def qualifiers(offer: Offer) -> tuple[str, str, str]:
    """What tells the offers of one item apart."""
    return (offer.variant or "").lower(), (offer.seller or "").lower(), offer.condition or "new"


def offer_key(reading: Reading, page: str | None) -> tuple[str | None, ...]:
    """`page` names the offer's page, as well as the caller knows it."""
    offer = reading.offer
    name = offer.name and offer.name.lower()
    marks = {"id": reading.item_id, "sku": offer.sku, "url": page, "name": name}
    item = next((f"{kind}:{mark}" for kind, mark in marks.items() if mark), None)
    return item, *qualifiers(offer)
