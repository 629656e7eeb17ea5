"""A product's alternatives."""

import numpy as np

from pricelake.search.filters import MOST_ROWS
from pricelake.search.lookups import Keyed
from pricelake.search.matchers import match_name
from pricelake.search.products import Product
from pricelake.search.ranking import highest
from pricelake.search.records import read_products
from pricelake.search.vocabulary import Vocabulary

UNPRICED = 0.7
"""Where two prices cannot be compared, they count as if one were twice the other."""

_PRICES = Keyed(
    "product_id",
    """SELECT product_id, coalesce(best_price::DOUBLE, 'nan') AS price,
        coalesce(currency, '') AS currency
    FROM products WHERE $among ORDER BY product_id""",
    "products",
    MOST_ROWS,
)


def alternatives(vocabulary: Vocabulary, product: Product, k: int) -> list[Product]:
    """The nearest by name, held back by a gap in price, or by being only for such a thing."""
    if (hits := match_name(vocabulary, product.name).hits) is None:
        return []
    near = highest(hits.score, k + 201)
    near = near[hits.ids[near] != product.product_id][: k + 200]
    ids, others = hits.ids[near], vocabulary.snapshot.columns(_PRICES, hits.ids[near])
    likeness = np.exp(-abs(np.log(others["price"] / float(product.best_price or "nan"))) / 2)
    comparable = others.has("currency", filter(None, [product.currency])) & ~np.isnan(likeness)
    score = hits.score[near] * np.where(comparable, likeness, UNPRICED)
    order = np.lexsort((ids, -score, ~hits.main[near]))
    return read_products(vocabulary.snapshot, ids[order[:k]].tolist())
