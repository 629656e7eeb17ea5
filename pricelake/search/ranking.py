"""From a query's hits to one page of products, in order and with counts."""

from dataclasses import replace

import numpy as np

from pricelake.core.search_terms import pair_term, split, stem
from pricelake.search.filters import Filtered
from pricelake.search.lookups import Array
from pricelake.search.matchers import Hits, Match
from pricelake.search.products import Product, SiteOffer
from pricelake.search.records import read_products
from pricelake.search.request import Request, Results
from pricelake.search.vocabulary import Vocabulary

_ACCESSORIES = ("case", "cover", "sleeve", "protector", "skin", "pouch", "holster")


def results(vocabulary: Vocabulary, match: Match, request: Request, *, counts: bool) -> Results:
    if (hits := match.hits) is None:
        return Results(corrected=match.corrected)
    # This comes before the filters, or one could leave nothing but the barely related.
    is_strong = 2 * hits.cover >= hits.cover.max()
    hits = Hits(*(column[is_strong] for column in hits))
    filtered = Filtered(vocabulary.snapshot, hits.ids, request)
    products = _page(vocabulary, hits, filtered, request, match.corrected or request.query)
    if not counts:
        return Results(products, corrected=match.corrected)
    return Results(products, int(filtered.passes.sum()), match.corrected, *filtered.facets())


def highest(scores: Array, count: int) -> Array:
    """The places of the highest scores, in order. Of equal ones, the earlier comes first."""
    lowest = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    [places] = (scores >= lowest).nonzero()
    return places[(-scores[places]).argsort(kind="stable")[:count]]


def _page(
    vocabulary: Vocabulary, hits: Hits, filtered: Filtered, request: Request, query: str
) -> list[Product]:
    [passing] = filtered.passes.nonzero()
    score, end = hits.score[passing], request.offset + request.limit
    if request.sort == "relevance":
        places = passing[highest(score, end)[request.offset :]]
        products = read_products(vocabulary.snapshot, hits.ids[places].tolist())
    else:
        is_close = _closest(vocabulary, hits, query)
        order = np.lexsort((-score, filtered.shown(request.sort)[passing], ~is_close[passing]))
        places = passing[order[request.offset : end]]
        products = read_products(vocabulary.snapshot, hits.ids[places].tolist())
        closeness = zip(products, is_close[places].tolist(), strict=True)
        products = [replace(product, close_match=close) for product, close in closeness]
    if not filtered.by_offer:
        return products
    offers = zip(products, filtered.offers(places), strict=True)
    return [_filtered(product, *own) for product, own in offers]


def _closest(vocabulary: Vocabulary, hits: Hits, query: str) -> Array:
    """Marks them, as relevance cannot put them first."""
    main = hits.main & ~np.isin(hits.ids, _accessories(vocabulary, query))
    closeness = 2 * hits.cover + main
    return np.asarray(closeness == closeness.max())


def _accessories(vocabulary: Vocabulary, query: str) -> Array:
    """The likes of "Pixel 9 Case" for `pixel 9`, whose last word leads to the accessory.

    One further off may be part of the thing ("Watch 9, Steel Case"), and one word may be a brand.
    """
    words = split(query)
    if len(words) < 2 or not set(map(stem, words)).isdisjoint(map(stem, _ACCESSORIES)):
        return np.empty(0, np.int64)
    things, accessories = map(vocabulary.in_any_language, (words[-1:], _ACCESSORIES))
    found = vocabulary.postings([(pair_term(a, b),) for a in things for b in accessories])
    return found.product_id[found.main]


def _filtered(
    product: Product, passing: set[int], for_sale: dict[int, int], shown: int | None
) -> Product:
    """The product as if the offers that pass were its only ones."""
    offers = [offer for offer in product.offers if offer.offer_id in passing]
    left_out = [o for o in product.offers if o.offer_id in for_sale and o.offer_id not in passing]
    product = replace(product, offers=offers, site_count=len({offer.site for offer in offers}))
    if shown is None:
        return replace(product, best_price=None, best_site=None, best_url=None)
    offers.sort(key=lambda offer: offer.offer_id != shown)
    comparable = (o for o in left_out if for_sale[shown] * for_sale[o.offer_id] >= 0)
    return replace(
        product,
        best_price=offers[0].base_price or offers[0].price,
        currency=offers[0].base_currency if offers[0].base_price else offers[0].currency,
        best_site=offers[0].site,
        best_url=offers[0].url,
        cheaper_offer=next((o for o in comparable if _is_cheaper(o, offers[0])), None),
    )


def _is_cheaper(offer: SiteOffer, than: SiteOffer) -> bool:
    if offer.base_price and than.base_price:
        return offer.base_price < than.base_price
    return offer.currency == than.currency and (offer.price or 0) < (than.price or 0)
