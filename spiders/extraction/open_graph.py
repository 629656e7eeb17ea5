"""The offer in a page's OpenGraph and product <meta> tags."""

from decimal import Decimal

from pricelake.core.availability import availability_in
from pricelake.core.barcodes import gtin14
from pricelake.core.item_details import condition_in, plausible_code
from pricelake.core.money import in_minor_units, markup_amount
from pricelake.core.offer import Offer
from pricelake.core.text import tidy
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.schema_prices import in_force


def open_graph_offer(page: HtmlPage) -> Offer:
    def tag(*names: str) -> str | None:
        keys = (f"{prefix}:{name}" for name in names for prefix in ("product", "og", "og:product"))
        return next((tidy(page.meta[key]) for key in keys if key in page.meta), None)

    currency = page.currency_of(sign) if (sign := tag("price:currency")) else None

    def amount(*names: str) -> Decimal | None:
        stated = markup_amount(tag(*names), currency=currency)
        return (stated and in_minor_units(stated, currency)) or None

    regular = amount("price:amount")
    is_on_sale = in_force(tag("sale_price_dates:start"), tag("sale_price_dates:end"), page.at)
    price = (amount("sale_price:amount") if is_on_sale else None) or regular
    former = amount("original_price:amount", "price:standard_amount") or regular
    return Offer(
        name=tag("title"),
        sku=plausible_code(tag("retailer_item_id", "sku")),
        price=price,
        list_price=former if price and former and former > price else None,
        currency=currency,
        availability=availability_in(tag("availability")),
        condition=condition_in(tag("condition")),
        gtin=gtin14(tag("ean", "upc", "gtin", "isbn")),
        mpn=plausible_code(tag("mfr_part_no")),
        brand=tag("brand"),
        category=tag("category"),
        description=tag("description") or tidy(page.meta.get("description")),
        image_url=page.link(tag("image")),
    )
