"""Small made-up pages, for the wordings and the faults of markup that the real ones lack."""

import json
from decimal import Decimal
from random import Random

from benchmarks.extraction_training.pages import Page
from benchmarks.extraction_training.themes import ROLES, Theme

_IN_MARKUP = {"in_stock": "InStock", "out_of_stock": "OutOfStock", "preorder": "PreOrder"}


def made_up(seed: int) -> Page:
    dice = Random(seed)
    page = _MadeUp(Theme(dice))
    kinds = {
        page.priced: 60,
        page.on_sale: 10,
        page.on_other_terms: 5,
        page.net_and_gross: 10,
        page.drawn_by_script: 14,
        page.unpriced: 14,
        page.no_product: 5,
        page.ambiguous: 12,
    }
    dice.choices(list(kinds), list(kinds.values()))[0]()
    return page.finished()


class _MadeUp:
    def __init__(self, theme: Theme) -> None:
        self.theme, self.dice = theme, theme.dice
        self.name = theme.words(1, 5)
        self.price = theme.times(Decimal(1), 0.5, 5000)
        self.prices, self.list_prices = {self.price}, set[Decimal]()
        self.state = self.dice.choices([*_IN_MARKUP, None], [60, 20, 5, 15])[0]
        self.head, self.box, self.decoys = "", list[str](), dict[str, Decimal]()
        self.shown_stock = theme.stock(self.state) if self.state else ""

    def priced(self) -> None:
        self.box = [self.theme.price(self.price)]
        self._compete()
        self._add_aside(0.15)
        self._markup(shown=True)

    def on_sale(self) -> None:
        was = self.theme.times(self.price, 1.05, 2.5)
        self.box, self.list_prices = [self.theme.sale(self.price, was)], {was}
        if self.theme.chance(0.1):
            per = self.theme.phrase("per_unit", "after")
            struck, now = map(self.theme.money, (was, self.price))
            self.box = [f"<p><del>{struck} {per}</del> {now} {per}</p>"]
            return
        self._compete("list")
        self.decoys["list"] = was
        self._markup(shown=True)

    def on_other_terms(self) -> None:
        """Cloth is sold by the metre, trade shops quote before tax, and makers a list price."""
        role = self.dice.choice(["per_unit", "before_tax", "list"])
        self.box = [self.theme.labelled(self.price, role, "price")]
        if role == "list" and self.theme.chance(0.5):
            self.box = [f'<p class="price-old">{self.theme.money(self.price)}</p>']
        self._compete(*(one for one in ROLES if one != "shipping"))
        self._markup(shown=True)

    def net_and_gross(self) -> None:
        """One label is enough to tell them apart. Markup often has the net price."""
        theme, net = self.theme, round(self.price / Decimal(self.dice.randint(105, 127)) * 100, 2)
        pair = [
            theme.labelled(self.price, "with_tax", "price"),
            theme.labelled(net, "before_tax", "price"),
        ]
        if (bare := self.dice.randrange(4)) < 2:
            pair[bare] = theme.block([self.price, net][bare], "", "", "price", "price-old")
        elif theme.chance(0.7):  # Each note has a line of its own.
            side = self.dice.choice(["before", "after"])
            for n, (amount, role) in enumerate([(self.price, "with_tax"), (net, "before_tax")]):
                named = theme.named("price") * theme.chance(0.5)
                lines = [
                    f"<div>{theme.phrase(role, side)}</div>",
                    f"<div{named}>{theme.money(amount)}</div>",
                ]
                pair[n] = "".join(lines if side == "before" else lines[::-1])
        self.box = self.dice.sample(pair, 2)
        self.head = self._stated(self.dice.choice([net, net, self.price])) * theme.chance(0.6)

    def drawn_by_script(self) -> None:
        self._compete("before_tax", "per_unit")
        self._add_aside(0.7)
        if self.theme.chance(0.05):  # A placeholder looks just like a free product's price.
            self.box.insert(0, self.theme.block(Decimal(0), "", "", "price"))
        if self.theme.chance(0.25):
            price = {"value": str(self.price), "currency": self.theme.currency}
            state = {
                "item": {"name": self.name, "price": self.dice.choice([price, price["value"]])}
            }
            self.head = f"<script>window.state = {json.dumps(state)};</script>"
        else:
            self._markup(shown=False)

    def unpriced(self) -> None:
        theme, why = self.theme, self.dice.choice(["discontinued", "free", "zero", "sold out", ""])
        self.prices = set()
        self._compete("before_tax", "per_unit", "list")
        self.box += [f"<p><del>{theme.money(self.price * 2)}</del></p>"] * theme.chance(0.2)
        if not why and theme.chance(0.7):
            self.box.insert(
                0, theme.decoy(self.price, self.dice.choice(["bid", "member", "app"]))[0]
            )
        if why in ("discontinued", "sold out"):
            self.state = "out_of_stock"
            self.shown_stock = theme.statement(why.replace("sold out", self.state))
        elif why:
            free = f"<p{theme.named('price')}>{theme.phrase('free')}</p>"
            self.box.insert(0, free if why == "free" else theme.block(Decimal(0), "", "", "price"))
        self._add_aside(0.8 if why else 0.3)
        is_stale = why == "discontinued" or (why in ("free", "zero") and theme.chance(0.6))
        if theme.chance(0.5):
            self.head = self._stated(self.price if is_stale else Decimal(0))

    def no_product(self) -> None:
        theme = self.theme
        self.prices, self.state, self.shown_stock = set(), None, ""
        amounts = [
            theme.money(theme.times(self.price, 0.2, 3)) for _ in range(self.dice.randint(2, 6))
        ]
        prose = [f"<p>{theme.words(5, 20)} {one} {theme.words(2, 20)}.</p>" for one in amounts]
        terms = [f"<p>{theme.words(1, 3)}: {one}</p>" for one in amounts]
        grid = [theme.cards(self.price, self.dice.randint(1, 12))]
        self.box = self.dice.choice([prose, prose[:1], terms, grid, grid])
        if self.box[0] == prose[0] and theme.chance(0.5):
            self.head = '<meta property="og:type" content="article">'
            self.box = [
                one.replace(amounts[0], f'<b class="price">{amounts[0]}</b>') for one in prose
            ]
            self.shown_stock = theme.button() * theme.chance(0.5)

    def ambiguous(self) -> None:
        """Nothing tells two amounts apart but markup, if there is any."""
        theme, labels = self.theme, self.dice.choice([(0, 0), (0, 0), (1, 2)])
        both = self.dice.sample([self.price, theme.times(self.price, 0.4, 2.5)], 2)
        named, tag = theme.named("price"), self.dice.choice(["p", "div"])
        shape = self.dice.choice(["{}", "{}", "<div>{}</div>"])
        texts = (f"{theme.words(*labels)} {theme.money(one)}" for one in both)
        names = self.dice.choice([[named] * 2, [f' class="{theme.words(1, 1)}"' for _ in both]])
        boxes = (f"<{tag}{name}>{text}</{tag}>" for name, text in zip(names, texts, strict=True))
        self.box = list(map(shape.format, boxes))
        self.head = self._stated(self.price) * theme.chance(0.4)

    def finished(self) -> Page:
        theme = self.theme

        def filler(most: int) -> str:
            count = self.dice.choice([0, 0, self.dice.randint(0, most)])
            return "".join(f"<p>{theme.words(1, 12)}</p>" for _ in range(count))

        box = "".join(self.box)
        box = f"<div>{box}</div>" if theme.chance(0.4) else box
        heading, far = f"<h1>{self.name}</h1>", 150 if theme.chance(0.1) and self.prices else 6
        main = heading + filler(far) + box + filler(3) + self.shown_stock
        if theme.chance(0.04) and self.prices:
            main = box + heading + self.shown_stock
        elif theme.chance(0.1):
            main = heading + self.shown_stock + filler(3) + box
        rest = filler(10) + theme.aside(self.price) * theme.chance(0.2)
        rest += theme.cards(self.price, self.dice.randint(1, 6)) * theme.chance(0.3)
        basket = (
            f"<header><span{theme.named('price')}>{theme.money(self.price / 3)}</span></header>"
        )
        html = (
            f'<html lang="{theme.language}"><meta charset="utf-8"><title>{self.name} | Shop</title>'
            f"{self.head}<body>{basket * theme.chance(0.3)}<main><div>{main}</div>{rest}</main>"
        )
        stock = frozenset([self.state] if self.state else [])
        prices, list_prices = frozenset(self.prices), frozenset(self.list_prices)
        url = "https://shop.example/p/own"
        return Page(html.encode(), url, "made-up", prices, "", None, list_prices, stock)

    def _compete(self, *but: str) -> None:
        roles = [role for role in (*ROLES, "list", "list") if role not in but]
        for role in dict.fromkeys(self.dice.choices(roles, k=self.dice.choice([0, 1, 1, 1, 2, 3]))):
            html, self.decoys[role] = self.theme.decoy(self.price, role)
            self.box.insert(self.dice.randint(0, len(self.box)), html)
            if role == "list":
                self.list_prices = {self.decoys[role]}

    def _add_aside(self, chance: float) -> None:
        aside = self.theme.aside(self.price) * self.theme.chance(chance)
        if self.theme.chance(0.6):
            self.shown_stock += aside
        else:
            self.box.append(aside)

    def _markup(self, *, shown: bool) -> None:
        """None, or right, or wrong in one of the ways in which shops' markup is."""
        theme = self.theme
        if shown and theme.chance(0.45):
            return
        stated = self.price
        if shown and theme.chance(0.4):
            stale = theme.times(self.price, 0.6, 1.6)
            wrong = [
                *[stale] * 5,
                self.price * 100,
                self.price / 1000,
                *list(self.decoys.values()) * 3,
            ]
            stated = self.dice.choice(wrong)
        elif shown and theme.chance(0.15):  # Scripts convert the price for each visitor.
            abroad = Theme(self.dice, like=self.dice.choice(["CHF", "₹", "Kč"]))
            self.box = [abroad.price(theme.times(self.price, 0.5, 2))]
            self.list_prices = set()
        self.head = self._stated(stated)

    def _stated(self, price: Decimal) -> str:
        theme, currency = self.theme, self.theme.currency
        if theme.chance(0.2):
            tags = {"amount": price, "currency": currency}.items()
            return "".join(f'<meta property="product:price:{k}" content="{v}">' for k, v in tags)
        offer = {"@type": "Offer", "price": str(price), "priceCurrency": currency}
        if price < self.price and theme.chance(0.4):
            high = str(self.price)
            offer = {"@type": "AggregateOffer", "lowPrice": str(price), "highPrice": high}
        if self.state and theme.chance(0.7):
            is_stale = self.state == "out_of_stock" and theme.chance(0.3)
            offer["availability"] = "InStock" if is_stale else _IN_MARKUP[self.state]
            if not is_stale and self.prices and theme.chance(0.3):
                self.shown_stock = theme.button() * theme.chance(0.6)
        product = {"@type": "Product", "name": self.name, "offers": offer}
        return f'<script type="application/ld+json">{json.dumps(product)}</script>'
