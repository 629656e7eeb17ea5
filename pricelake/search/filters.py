"""Which of some products and their offers pass a search's filters, and the facets' counts."""

import operator
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

import numpy as np

from pricelake.search.lookups import Array, Keyed, Lookup, Taken, runs
from pricelake.search.request import Request
from pricelake.search.snapshot import Snapshot

MAX_FACETS = 20
MOST_ROWS = 2_000_000
"""With more, these columns are not held in memory."""

_BUYABLE = """fresh AND flag IS NULL AND availability IS DISTINCT FROM 'out_of_stock'
    AND (NOT unlinked OR availability = 'in_stock')"""
_RETAIL = "coalesce(min_order, 1) <= 1"


def _listed_offers(columns: str) -> Keyed:
    """A result shows the price of the first that passes, which is used only if no new one is."""
    query = f"""
        SELECT product_id, {columns}
        FROM (FROM offers WHERE $among) o JOIN (FROM products WHERE $among) p USING (product_id)
        WHERE status = 'listed'
        ORDER BY product_id, offer_id IS DISTINCT FROM best_offer_id,
            coalesce(condition, 'new') <> 'new', base_price, o.currency, o.price, offer_id"""
    return Keyed("product_id", query, "offers", MOST_ROWS)


_SELLERS = _listed_offers("site, coalesce(p.brand, '') AS brand")
# A wholesale price cannot bring into the range what is also sold singly, at another price.
_TERMS = _listed_offers(f"""
    offer_id, offer_id IS NOT DISTINCT FROM best_offer_id AS is_best,
    coalesce(base_price::DOUBLE, 'nan') AS price, least(price / list_price, 1) AS discount,
    coalesce(condition, 'new') AS condition,
    coalesce(availability, 'in_stock') = 'in_stock' AS in_stock,
    coalesce({_BUYABLE} AND {_RETAIL}, false) AS for_sale,
    coalesce({_BUYABLE} AND ({_RETAIL} OR best_price IS NULL), false) AS is_priced,
    coalesce(2 * o.tax_included::TINYINT - 1, 0) AS taxed""")
_CATEGORIES = Keyed(
    "product_id",
    """SELECT product_id, spelling, coalesce(label, '') AS label FROM work.categories
    WHERE $among ORDER BY product_id""",
    "work.categories",
    MOST_ROWS,
)
_BRANDS = Lookup(
    "spelling",
    "SELECT spelling AS key, brand FROM work.brands WHERE $among",
    "work.brands",
    MOST_ROWS,
    lambda rows: [row["brand"] for row in rows if row["brand"]],
)


class Filtered:
    """An array has a place for each product or else for each of their listed offers.

    Brand and category are the product's, as not every shop states them. Any shop's will do.
    """

    def __init__(self, snapshot: Snapshot, ids: Array, request: Request) -> None:
        self._snapshot, self._ids, self._request = snapshot, ids, request
        self._on_terms = self._terms_pass()
        self._at_site = self._sellers.has("site", [request.site]) if request.site else None
        self.by_offer = self._on_terms is not None or self._at_site is not None
        self._of_brand = self._in_category = self._offered = np.ones(len(ids), bool)
        if request.brand:
            brands = snapshot.value(_BRANDS, _lower(request.brand))
            self._of_brand = self._any(self._sellers, self._sellers.has("brand", brands))
        if request.category:
            filed = self._categories.has("spelling", [_lower(request.category)])
            self._in_category = self._any(self._categories, filed)
        if self.by_offer:
            self._offered = self._any(self._terms, self._offer_passes)
        self.passes: Array = self._offered & self._of_brand & self._in_category

    def shown(self, column: str) -> Array:
        """Each product's "price", or its "discount" as a share of the list price."""
        values = np.full(len(self._ids), np.inf if column == "price" else 1.0)
        products, rows = self._shown
        values[products] = np.fmin(values[products], self._terms[column][rows])
        return values

    def offers(self, places: Array) -> Iterator[tuple[set[int], dict[int, int], int | None]]:
        """Of each product: the offers that pass, those that are sold singly, and the one shown.

        Each of the second has 1 if its price includes tax, -1 if it does not, and 0 if unknown.
        """
        terms = self._terms
        ids, taxed, for_sale = terms["offer_id"], terms["taxed"], terms["for_sale"]
        for own in map(slice, *terms.owner.searchsorted([places, places + 1])):
            passes, sold = self._offer_passes[own], for_sale[own]
            taxes = zip(ids[own][sold].tolist(), taxed[own][sold].tolist(), strict=True)
            shown = next(iter(ids[own][passes & sold].tolist()), None)
            yield set(ids[own][passes].tolist()), dict(taxes), shown

    def facets(self) -> tuple[dict[str, int], dict[str, int], dict[str, int]]:
        """Sites, brands and categories. Each ignores its own filter, to show the other choices."""
        sellers, sites = self._sellers, self._sellers.names["site"]
        at_any_site = (self._of_brand & self._in_category)[sellers.owner]
        if self._on_terms is not None:
            at_any_site &= self._on_terms
        pairs, _ = runs(np.sort((sellers.owner * len(sites) + sellers["site"])[at_any_site]))
        brands = np.zeros(len(self._ids), np.int32)
        brands[sellers.owner] = sellers["brand"]
        brands = brands[self._offered & self._in_category]
        return (
            _commonest(sites, *_counted(pairs % len(sites))),
            _commonest(sellers.names["brand"], *_counted(brands[brands > 0])),
            # A warehouse from before an upgrade has none until its next build.
            self._category_counts() if _CATEGORIES.table in self._snapshot.tables else {},
        )

    def _category_counts(self) -> dict[str, int]:
        filed, labels = self._categories, self._categories.names["label"]
        counts = (self._offered & self._of_brand)[filed.owner]
        spelling, label = filed["spelling"][counts], filed["label"][counts]
        order = spelling.argsort()
        _, starts = runs(spelling[order])
        first = np.minimum.reduceat(np.where(label, label, len(labels))[order], starts)
        has_label = first < len(labels)
        return _commonest(labels, first[has_label], _sizes(starts, len(order))[has_label])

    def _terms_pass(self) -> Array | None:
        request, tests = self._request, []
        if request.condition:
            tests.append(self._terms.has("condition", [request.condition]))
        if request.in_stock:
            tests.append(self._terms["in_stock"])
        for bound, within in ((request.min_price, operator.ge), (request.max_price, operator.le)):
            if bound is not None:
                amount = float(f"{Decimal(str(bound)):.4f}")
                tests += [self._terms["is_priced"], within(self._terms["price"], amount)]
        return np.logical_and.reduce(tests) if tests else None

    @cached_property
    def _offer_passes(self) -> Array:
        tests = [test for test in (self._on_terms, self._at_site) if test is not None]
        return np.asarray(np.logical_and.reduce(tests))

    @property
    def _shown(self) -> tuple[Array, Array]:
        """The products that show a price, and the offer of each."""
        terms = self._terms
        priced = self._offer_passes & terms["for_sale"] if self.by_offer else terms["is_best"]
        [rows] = priced.nonzero()
        products, first = runs(terms.owner[rows])
        return products, rows[first]

    def _any(self, rows: Taken, chosen: Array) -> Array:
        return np.bincount(rows.owner[chosen], minlength=len(self._ids)) > 0

    @cached_property
    def _sellers(self) -> Taken:
        return self._snapshot.columns(_SELLERS, self._ids)

    @cached_property
    def _terms(self) -> Taken:
        return self._snapshot.columns(_TERMS, self._ids)

    @cached_property
    def _categories(self) -> Taken:
        return self._snapshot.columns(_CATEGORIES, self._ids)


def _counted(values: Array) -> tuple[Array, Array]:
    distinct, starts = runs(np.sort(values))
    return distinct, _sizes(starts, len(values))


def _sizes(starts: Array, end: int) -> Array:
    return np.subtract(np.concatenate((starts, [end]))[1:], starts)


def _commonest(names: list[str], places: Array, counts: Array) -> dict[str, int]:
    order = np.lexsort((places, -counts))[:MAX_FACETS]
    found = zip(places[order].tolist(), counts[order].tolist(), strict=True)
    return {names[place]: count for place, count in found}


def _lower(text: str) -> str:
    """As DuckDB does it, with no regard to a letter's neighbours."""
    return "".join(letter.lower()[0] for letter in text)
