"""What the warehouse must say of a shop, given what pricelake can have known.

pricelake can know only what a published crawl was shown, or should have asked for. So each item
has its *possible* terms: those that were true at some crawl since it was last *known*. Not being on
sale is one such state. An offer must agree with one of them, so a price that was never true is
wrong even while the site reports trouble.

An item becomes known in a published crawl:

- if its page was opened, was not covered by an error or a wall, and was not quarantined;
- or, unless the site says that something is wrong, if its page should have been opened. That is
  so in a walk, once the page is `refresh.details_days` old, and when its card is missing, new,
  retitled or for several sizes.

Otherwise a card stands for its page. A change behind an unchanged card is unknown, but where the
card is right about the price or the stock, and the site reports no trouble, the offer must be too.
A card that outlives its page can give its price until that is known.
Stock must also have been true on the day of `stock_seen`.

A site says that something is wrong by a state other than `ok`, or a crawl that notes it was "not
complete". A held or failed crawl makes nothing known.
"""

from collections import defaultdict
from datetime import timedelta
from decimal import Decimal

from pricelake.config.sites import Refresh
from tests.changing_shop.shop import SIZES


def complaint(health):
    """What the site says is wrong, if anything."""
    if health["state"] != "ok":
        return f"{health['state']}: {health['reason'] or health['doubtful_url']}"
    return health["notes"] if "not complete" in (health["notes"] or "") else None


class Invariants:
    def __init__(self, shop):
        self.shop = shop
        self.possible = defaultdict(lambda: [None])
        self.on_cards = {}
        """By item, the fields that its card got right in the last crawl."""
        self.cards, self.known_on, self.truths = {}, {}, {}
        self.states = {}
        """By maker, as of the last published crawl."""
        self.known_now = set()
        self.ids, self.history = {}, set()

    def crawled(self, day, is_walk, tables):
        """Take in a crawl, as of the build after it."""
        shop, truth, health = self.shop, self.shop.truth(), tables["health"][0]
        self.on_cards, self.truths[day], self.known_now = {}, truth, set()
        if health["status"] != "published":
            return
        self.states = {product.maker: product.state for product in shop.products}
        set_aside = {row["url"].rpartition("/")[2] for row in tables["quarantine"]}
        for product in shop.products:
            maker, card, before = product.maker, shop.card(product), self.cards.get(product.maker)
            shop.published_cards[maker] = card
            is_silent = not complaint(health) and product.slug not in set_aside
            is_due = day - self.known_on.get(maker, day) > timedelta(Refresh().details_days)
            stands = card and before and card[:2] == before[:2] and not card.is_lowest
            is_known = product.slug in shop.opened - set_aside
            # A new product may be on a page that a refresh skips.
            if maker in self.known_on or is_walk:
                is_known |= is_silent and (is_walk or is_due or not stands)
            if is_known:
                self.cards[maker], self.known_on[maker] = card, day
                self.known_now.add(maker)
            for key in ((maker, size) for size in (None, *SIZES)):
                terms = truth.get(key)
                self.possible[key] = [terms] if is_known else [*self.possible[key], terms]
                if product.state == "dead" and not is_known and card and key[1] is None:
                    on_sale = filter(None, self.possible[key])
                    self.possible[key] += [one._replace(price=card.price) for one in on_sale][-1:]
                if terms and stands and is_silent:
                    self.on_cards[key] = _right_on_card(card, terms)

    def faults(self, tables):
        aliases = {row["old_id"]: row["id"] for row in tables["aliases"]}
        offers = defaultdict(list)
        for offer in tables["offers"]:
            offers[offer["name"].split()[0], offer["variant"]].append(offer)
        for key in sorted({*offers, *self.possible, *self.ids}, key=str):
            for fault in self._item_faults(key, offers[key], aliases):
                yield f"{' '.join(filter(None, key))} {fault}"

        history = {tuple(row.values()) for row in tables["history"]}
        for offer_id, *spell in sorted(self.history, key=str):
            if (aliases.get(offer_id, offer_id), *spell) not in history:
                yield f"offer {offer_id} lost the history row {' '.join(map(str, spell))}"
        self.history = history

        health = tables["health"][0]
        if health["state"] != "ok" and not (health["reason"] or health["doubtful_url"]):
            yield f"the site is {health['state']}, and gives no reason"

    def _item_faults(self, key, offers, aliases):
        ids = [offer["offer_id"] for offer in offers]
        if len(ids) > 1:
            yield f"has {len(ids)} offers: {ids}"
        if key in self.ids and aliases.get(self.ids[key], self.ids[key]) not in ids:
            yield f"lost its id {self.ids[key]}, and has {ids or 'none'}"
        if ids:
            self.ids[key] = ids[0]

        possible, listed = self.possible[key], [one for one in offers if one["status"] == "listed"]
        on_sale = list(filter(None, possible))
        if not listed and None not in possible:
            yield f"is on sale, but is {'delisted' if offers else 'missing'}"
        for offer in listed:
            if None in possible and not offer["is_best"] and self._is_shown_unsold(key):
                continue
            if not on_sale:
                yield f"is not on sale, but is {'a best price' if offer['is_best'] else 'listed'}"
            elif offer["fresh"]:
                yield from self._wrong_fields(key, offer, on_sale)
            elif key[0] in self.known_now:
                yield "was just read, but has no fresh price"

    def _is_shown_unsold(self, key):
        """Its page answers, so it may stay listed, if it is no best price."""
        return (
            self.states.get(key[0]) in ("discontinued", "unreleased") or len(self.possible[key]) > 1
        )

    def _wrong_fields(self, key, offer, on_sale):
        published = {
            "price": (offer["price"], offer["currency"]),
            "stock": offer["availability"] != "out_of_stock",
            "title": offer["name"],
            "sku": offer["sku"],
            "gtin": offer["gtin"] and offer["gtin"][1:],
        }
        # A code that is left out is not wrong, unless the page has just shown it.
        has_codes = key[0] in self.known_now and self.shop.has_markup
        for field, value in published.items():
            terms = on_sale[-1:] if field in self.on_cards.get(key, ()) else on_sale
            right = [_field(one, field) for one in terms]
            if value not in right and (value is not None or has_codes):
                yield f"has the {field} {value}, not {' or '.join(map(str, dict.fromkeys(right)))}"
        then = offer["stock_seen"] and self.truths[offer["stock_seen"].date()].get(key)
        if then and then.in_stock != published["stock"]:
            yield f"was not {offer['availability']} at its stock_seen, {offer['stock_seen']}"
        grams = Decimal(offer["name"].split()[-2])
        if abs((offer["unit_price"] or 0) - offer["price"] * 1000 / grams) > Decimal("0.01"):
            yield f"costs {offer['price']} for {grams} g, but {offer['unit_price']} a kg"


def _field(terms, field):
    named = {"price": (terms.price, terms.currency), "stock": terms.in_stock}
    return (terms._asdict() | named)[field]


def _right_on_card(card, terms):
    agrees = {"price": card.price == terms.price, "stock": card.in_stock == terms.in_stock}
    return [field for field, is_right in agrees.items() if is_right]
