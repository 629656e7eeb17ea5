"""From a query's hits to one page of products: filters, order and counts."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from duckdb import CatalogException, DuckDBPyConnection

from pricelake.core.formatting import sql_literal
from pricelake.core.search_terms import PAIR_SQL, split, stem
from pricelake.search.matchers import Match
from pricelake.search.products import Product, SiteOffer
from pricelake.search.records import read_products
from pricelake.search.request import Request, Results

MAX_FACETS = 20

_ACCESSORIES = ("case", "cover", "sleeve", "protector", "skin", "pouch", "holster")

_ORDERS = {
    "relevance": "score DESC, product_id",
    "price": "is_close DESC, shown.base_price NULLS LAST, score DESC, product_id",
    "discount": "is_close DESC, least(shown.price / shown.list_price, 1), score DESC, product_id",
}

# Of the offers that pass, the one whose price a result shows. A used one comes last, and is
# shown only because a filter has asked for it.
_SHOWN = """
arg_min(
    {'offer_id': offer_id, 'price': price, 'base_price': base_price, 'list_price': list_price,
     'currency': o.currency, 'base_currency': base_currency},
    (offer_id IS DISTINCT FROM best_offer_id, coalesce(condition, 'new') <> 'new',
     base_price, o.currency, price, offer_id)
)"""
_BUYABLE = """fresh AND flag IS NULL AND availability IS DISTINCT FROM 'out_of_stock'
    AND (NOT unlinked OR availability = 'in_stock')"""
_RETAIL = "coalesce(min_order, 1) <= 1"
_FACETS = {
    "site": """site, count(DISTINCT product_id) FROM found
        WHERE brand_passes AND category_passes GROUP BY site""",
    "brand": """brand, count(DISTINCT product_id) FROM found
        WHERE site_passes AND category_passes AND brand IS NOT NULL GROUP BY brand""",
    "category": """min(label), count(*) FROM work.categories
        SEMI JOIN (FROM found WHERE site_passes AND brand_passes) USING (product_id)
        GROUP BY spelling HAVING count(label) > 0""",
}


def page(db: DuckDBPyConnection, match: Match, request: Request) -> list[Product]:
    if match.hits is None:
        return []
    window = f"ORDER BY {_ORDERS[request.sort]} LIMIT {request.limit} OFFSET {request.offset}"
    if request.sort == "relevance" and not _filters(request):
        ranked = db.execute(f"{_hits(match, request)} SELECT product_id FROM hits {window}")
        return read_products(db, [product_id for (product_id,) in ranked.fetchall()])

    by_offer = bool(request.site or _offer_filters(request))
    priced = f"{_BUYABLE} AND {_RETAIL}" if by_offer else "offer_id = best_offer_id"
    rows = db.execute(f"""
        {_hits(match, request)}
        SELECT product_id, is_close, passing, shown FROM (
            SELECT product_id, score, is_close, list(offer_id) AS passing,
                {_SHOWN} FILTER ({priced}) AS shown
            {_passing(_filters(request))} GROUP BY product_id, score, is_close
        ) {window}""").fetchall()
    products = [
        replace(product, close_match=row[1])
        for product, row in zip(read_products(db, [row[0] for row in rows]), rows, strict=True)
    ]
    if not (by_offer and products):
        return products
    for_sale = _for_sale(db, products)
    return [_filtered(p, for_sale, *row[2:]) for p, row in zip(products, rows, strict=True)]


def with_counts(
    db: DuckDBPyConnection, match: Match, request: Request, results: Results
) -> Results:
    """Adds the counts. A facet ignores its own filter, so that it shows the other choices."""
    if match.hits is None:
        return results
    chosen = _facet_filters(request)
    passes = ", ".join(f"{chosen.get(facet, 'true')} AS {facet}_passes" for facet in _FACETS)
    others = _filters(replace(request, site=None, brand=None, category=None))

    def count(facets: list[str]) -> list[tuple[str, str, int]]:
        counts = "".join(
            f"UNION ALL (SELECT '{facet}', {_FACETS[facet]} ORDER BY 3 DESC, 2 LIMIT {MAX_FACETS})"
            for facet in facets
        )
        return db.execute(f"""
            {_hits(match, replace(request, sort="relevance"))},
            found AS MATERIALIZED (SELECT product_id, site, p.brand, {passes} {_passing(others)})
            SELECT 'total', '', count(DISTINCT product_id) FROM found
            WHERE site_passes AND brand_passes AND category_passes
            {counts} ORDER BY 3 DESC, 2""").fetchall()

    try:
        rows = count(list(_FACETS))
    except CatalogException:  # A warehouse from before an upgrade, until its next build.
        rows = count(["site", "brand"])
    total, sites, brands, categories = (
        {name: products for facet, name, products in rows if facet == wanted}
        for wanted in ("total", *_FACETS)
    )
    return replace(results, total=total[""], sites=sites, brands=brands, categories=categories)


def _hits(match: Match, request: Request) -> str:
    """Drops weak hits, and marks the closest where relevance cannot put them first.

    This comes before the filters, or one could leave nothing but the barely related.
    """
    scored, is_close = match.hits, "NULL::BOOLEAN"
    if request.sort != "relevance":
        if accessories := _accessories(match.corrected or request.query):
            scored = f"""
                SELECT * REPLACE (main AND product_id NOT IN ({accessories}) AS main)
                FROM ({scored})"""
        is_close = "(cover, main) = (SELECT max((cover, main)) FROM scored)"
    return f"""
        WITH scored AS MATERIALIZED ({scored}), hits AS (
            SELECT product_id, score, {is_close} AS is_close FROM scored
            WHERE 2 * cover >= (SELECT max(cover) FROM scored))"""


def _accessories(query: str) -> str | None:
    """Selects the likes of "Pixel 9 Case" for `pixel 9`, whose last word leads to the accessory.

    One further off may be part of the thing ("Watch 9, Steel Case"), and one word may be a brand.
    """
    words, stems = split(query), sorted(map(stem, _ACCESSORIES))
    if len(words) < 2 or any(stem(word) in stems for word in words):
        return None
    # Shops of other languages use these words too, and stem them in their own way.
    return f"""
        SELECT product_id FROM work.postings WHERE main AND term IN (
            SELECT {PAIR_SQL}
            FROM (SELECT *, term AS head FROM work.words) thing,
                (SELECT *, term AS tail FROM work.words) accessory
            WHERE (thing.stem = {sql_literal(stem(words[-1]))}
                    OR thing.word = {sql_literal(words[-1])})
                AND (accessory.stem IN {tuple(stems)} OR accessory.word IN {_ACCESSORIES}))"""


def _passing(filters: list[str]) -> str:
    return f"""
        FROM hits JOIN products p USING (product_id) JOIN offers o USING (product_id)
        WHERE {" AND ".join(["status = 'listed'", *filters])}"""


def _filters(request: Request) -> list[str]:
    return [*_facet_filters(request).values(), *_offer_filters(request)]


def _facet_filters(request: Request) -> dict[str, str]:
    """Brand and category are the product's, as not every shop states them. Any shop's will do."""
    filters = {}
    if request.site:
        filters["site"] = f"site = {sql_literal(request.site)}"
    if request.brand:
        filters["brand"] = f"""p.brand IN (
            SELECT brand FROM work.brands WHERE spelling = lower({sql_literal(request.brand)}))"""
    if request.category:
        filters["category"] = f"""product_id IN (
            SELECT product_id FROM work.categories
            WHERE spelling = lower({sql_literal(request.category)}))"""
    return filters


def _offer_filters(request: Request) -> list[str]:
    filters = []
    if request.condition:
        filters.append(f"coalesce(condition, 'new') = {sql_literal(request.condition)}")
    if request.in_stock:
        filters.append("coalesce(availability, 'in_stock') = 'in_stock'")
    # A wholesale price cannot bring into the range what is also sold singly, at another price.
    priced = f"{_BUYABLE} AND ({_RETAIL} OR p.best_price IS NULL)"
    for bound, sign in ((request.min_price, ">="), (request.max_price, "<=")):
        if bound is not None:
            filters.append(f"{priced} AND base_price {sign} {Decimal(str(bound)):.4f}")
    return filters


def _for_sale(db: DuckDBPyConnection, products: list[Product]) -> dict[int, bool | None]:
    """The offers that can be bought singly, and whether each one's price includes tax."""
    rows = db.execute(f"""
        SELECT offer_id, tax_included, {_BUYABLE} AND {_RETAIL} FROM offers
        WHERE product_id IN ({", ".join(str(product.product_id) for product in products)})""")
    return {offer_id: taxed for offer_id, taxed, counts in rows.fetchall() if counts}


def _filtered(
    product: Product,
    for_sale: dict[int, bool | None],
    passing: list[int],
    shown: dict[str, Any] | None,
) -> Product:
    """The product as if the offers that pass were its only ones."""
    offers = [offer for offer in product.offers if offer.offer_id in passing]
    left_out = [o for o in product.offers if o.offer_id in for_sale and o.offer_id not in passing]
    product = replace(product, offers=offers, site_count=len({offer.site for offer in offers}))
    if shown is None:
        return replace(product, best_price=None, best_site=None, best_url=None)
    offers.sort(key=lambda offer: offer.offer_id != shown["offer_id"])
    taxed = for_sale[shown["offer_id"]]
    comparable = (o for o in left_out if {taxed, for_sale[o.offer_id]} != {True, False})
    return replace(
        product,
        best_price=shown["base_price"] or shown["price"],
        currency=shown["base_currency" if shown["base_price"] else "currency"],
        best_site=offers[0].site,
        best_url=offers[0].url,
        cheaper_offer=next((o for o in comparable if _is_cheaper(o, offers[0])), None),
    )


def _is_cheaper(offer: SiteOffer, than: SiteOffer) -> bool:
    if offer.base_price and than.base_price:
        return offer.base_price < than.base_price
    return offer.currency == than.currency and (offer.price or 0) < (than.price or 0)
