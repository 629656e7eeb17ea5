"""The ways in which a shop changes.

Each is a generator. It changes the shop, yields what it touched, and then undoes the change if it
can be undone. One that finds nothing to change yields nothing.
"""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from tests.changing_shop.shop import CENT
from tests.shop_server import Reply


class Change(NamedTuple):
    make: Callable
    is_fault: bool
    """The shop hides or misstates what it sells, so it is not calm until this is undone."""
    traits: dict
    """Of the shop on which it does most harm, for the story that has this change alone."""


CHANGES = {}


def change(is_fault=False, **traits):
    return lambda make: CHANGES.setdefault(make.__name__, Change(make, is_fault, traits))


def _some(shop, count, *, sized=None):
    fitting = [one for one in shop.on_sale() if sized in (None, None not in one.items)]
    return shop.random.sample(fitting, min(count, len(fitting)))


def _setting(target, **values):
    before = {name: getattr(target, name) for name in values}
    if before != values:
        vars(target).update(values)
        yield values
        vars(target).update(before)


def _each(products, **values):
    before = [{name: getattr(one, name) for name in values} for one in products]
    for one in products:
        vars(one).update(values)
    yield products
    for one, old in zip(products, before, strict=True):
        vars(one).update(old)


def _reprice(product, factor):
    for item in product.items.values():
        item.price = (item.price * Decimal(factor)).quantize(CENT)
    product.was = None


@change()
def prices_move(shop):
    for product in (products := _some(shop, 4)):
        _reprice(product, shop.random.uniform(0.8, 1.2))
    yield products


@change()
def everything_is_on_sale(shop):
    for product in (products := shop.on_sale()):
        was = next(iter(product.items.values())).price
        _reprice(product, 0.7)
        product.was = was
    yield "30% off"
    for product in products:
        _reprice(product, 1 / 0.7)


@change()
def all_prices_jump(shop):
    for product in shop.products:
        _reprice(product, 2.5)
    yield "times 2.5"
    for product in shop.products:
        _reprice(product, 0.4)


@change()
def items_sell_out(shop):
    products = _some(shop, 3)
    items = [shop.random.choice(list(one.items.values())) for one in products]
    for item in items:
        item.in_stock = False
    yield products
    for item in items:
        item.in_stock = True


@change()
def products_are_added(shop):
    yield [shop.add(), shop.add()]


@change()
def products_leave_the_listings(shop):
    yield from _each(_some(shop, 2), is_shelved=False)


@change()
def products_are_removed(shop):
    yield from _each(_some(shop, 2), state="removed")


@change()
def the_cheapest_size_is_removed(shop):
    for product in _some(shop, 1, sized=True):
        if len(product.items) > 1:
            yield from _each([product], items=dict(list(product.items.items())[1:]), was=None)


@change()
def a_product_gains_sizes(shop):
    yield from _each(_some(shop, 1, sized=False), items=shop.sizes(), was=None)


@change()
def a_url_sells_another_product(shop):
    for old in _some(shop, 1, sized=False):
        old.state = "removed"
        price = (old.items[None].price * Decimal("0.4")).quantize(CENT)
        yield [old, shop.add(slug=old.slug, items={None: shop.item(price)})]


@change()
def skus_are_renamed(shop):
    items = [item for product in shop.products for item in product.items.values()]
    for item in items:
        item.sku = f"N-{item.sku}"
    yield "all"
    for item in items:
        item.sku = item.sku.removeprefix("N-")


@change()
def titles_are_edited(shop):
    yield from _each(_some(shop, 2), edition="Organic ")


@change()
def a_pack_shrinks(shop):
    for product in _some(shop, 1, sized=False):
        yield from _each([product], grams=product.grams * 4 // 5)


@change()
def pages_die_behind_their_cards(shop):
    yield from _each(_some(shop, 2), state="dead")


@change()
def a_product_is_discontinued(shop):
    yield from _each(_some(shop, 1), state="discontinued")


@change()
def a_page_redirects_to_another_product(shop):
    old, new = _some(shop, 2)
    yield from _each([old], state="replaced", successor=new)


@change(is_numbered=True)
def an_unreleased_product_has_a_page(shop):
    yield [product := shop.add(state="unreleased")]
    product.state = "on sale"


@change(has_codes=False)
def pages_move(shop):
    yield from _setting(shop, folder="/shop/item/")


@change()
def the_currency_changes(shop):
    for _ in _setting(shop, currency="CAD"):
        for product in shop.products:
            _reprice(product, 1.35)
        yield "to CAD"
        for product in shop.products:
            _reprice(product, 1 / 1.35)


@change()
def cards_show_net_prices(shop):
    yield from _setting(shop, net_cards=True)


@change(cards_show_stock=True)
def cards_stop_showing_stock(shop):
    yield from _setting(shop, cards_show_stock=False)


@change()
def a_price_moves_behind_its_card(shop):
    for product in _some(shop, 1, sized=False):
        # Nothing could tell that one card has changed to a wrong price, so it must not change.
        card, price = shop.card(product), product.items[None].price
        if card and card == shop.published_cards.get(product.maker) and card.price == price:
            product.cached_price = price
            _reprice(product, 1.1)
            yield [product]
            product.cached_price = None


@change()
def listings_are_sorted_and_paged_anew(shop):
    order, size = shop.random.choice(["title", "price"]), shop.random.choice([3, 5, 12])
    yield from _setting(shop, order=order, page_size=size)


@change()
def the_shop_is_redesigned(shop):
    yield from _setting(shop, design=1)


@change()
def markup_goes_missing(shop):
    yield from _setting(shop, has_markup=False)


@change()
def the_sitemap_goes_missing(shop):
    yield from _setting(shop, has_sitemap=False)


@change(is_fault=True)
def markup_goes_stale(shop):
    for product in (products := _some(shop, 2, sized=False)):
        product.cached_markup = shop.markup(product)
        _reprice(product, 1.15)
    yield products
    for product in products:
        product.cached_markup = None


@change(is_fault=True)
def pages_show_net_prices(shop):
    yield from _setting(shop, net_pages=True)


@change(is_fault=True)
def a_consent_wall_covers_products(shop):
    yield from _setting(shop, walled=_some(shop, 4))


@change(is_fault=True, has_sitemap=False)
def result_pages_overlap(shop):
    yield from _setting(shop, overlaps=True)


def _failing(shop, path, reply):
    if path not in shop.errors:
        shop.errors[path] = reply
        yield path
        del shop.errors[path]


@change(is_fault=True, has_sitemap=False)
def a_category_fails(shop):
    yield from _failing(shop, "/c/tea", Reply(status=500))


@change(is_fault=True, has_sitemap=False)
def a_category_is_blank(shop):
    page = '<html lang="en"><title>Coffee Beans</title><body><h1>Coffee Beans</h1></body></html>'
    yield from _failing(shop, "/c/coffee", Reply(page))


@change(is_fault=True, has_sitemap=False)
def a_category_is_not_found(shop):
    yield from _failing(shop, "/c/cocoa", Reply(status=404))


@change(is_fault=True)
def a_page_is_down_for_maintenance(shop):
    page = '<html lang="en"><title>Back soon</title><body><h1>Back soon</h1></body></html>'
    yield from _failing(shop, shop.folder + _some(shop, 1)[0].slug, Reply(page))


@change(is_fault=True)
def the_shop_is_down(shop):
    yield from _failing(shop, "*", Reply(status=500))
