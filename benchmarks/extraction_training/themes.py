"""Made-up ways for a shop to write a price, the amounts that compete with it, and stock."""

from decimal import Decimal
from random import Random

from babel.numbers import format_currency

from pricelake.core.words import LANGUAGES, phrases

_MONEY = ["en_US USD", "en_US USD", "en_GB GBP", "de_DE EUR", "fr_FR EUR", "pt_BR BRL", "pl_PL PLN"]
_TIMES_THE_PRICE = {
    "list": (1.05, 2.5),
    "value": (1.1, 3),
    "saving": (0.03, 0.6),
    "shipping": (0.02, 2.5),
    "instalment": (0.02, 0.34),
    "per_unit": (0.05, 5),
    "app": (0.7, 0.98),
    "subscription": (0.7, 0.98),
    "member": (0.7, 0.98),
    "coupon": (0.7, 0.98),
    "quantity": (0.6, 2.5),
    "bid": (0.2, 0.95),
    "used": (0.4, 0.95),
    "extra": (0.03, 1.8),
    "before_tax": (0.79, 0.95),
}
_CLASSES = {
    "list": ["old-price", "price-was", "compare-at", "rrp", "list-price"],
    "saving": ["savings", "you-save"],
    "shipping": ["shipping", "delivery-cost"],
    "instalment": ["monthly", "installments"],
    "per_unit": ["unit-price"],
    "member": ["member-price", "loyalty-price"],
    "extra": ["add-on", "warranty"],
    "before_tax": ["price-excl-tax", "ex-vat"],
}
ROLES = tuple(_TIMES_THE_PRICE)


class Theme:
    def __init__(self, dice: Random, language: str | None = None, like: str | None = None) -> None:
        """`like` is a currency sign to write."""
        self.dice, self._like = dice, like
        self.language = language or dice.choice([*LANGUAGES, *["en"] * 20])
        self._locale, self.currency = dice.choice(_MONEY).split()
        self._naming = dice.choice(["named", "named", "all price", "all price", "hashed", "none"])
        self._tag = dice.choice(["p", "div", "div", "span"])
        self._depth = dice.choice([0, 0, 0, 1, 1, 2])

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def times(self, price: Decimal, low: float, high: float) -> Decimal:
        """Another amount, which ends as prices do."""
        other = price * Decimal(low * (high / low) ** self.dice.random())
        other = max(round(other, 2 if other < 20 or self.chance(0.5) else 0), Decimal("0.05"))
        return other if other != price else other + Decimal("0.1") * (1 if low > 1 else -1)

    def money(self, amount: Decimal) -> str:
        if self._like:
            return f"{self._like} {amount:.2f}"
        text = format_currency(amount, self.currency, locale=self._locale)
        return text.removesuffix(".00") if self._depth == 1 else text

    def phrase(self, kind: str, side: str = "") -> str:
        known = phrases(self.language, kind, side) or phrases("en", kind, side) or [""]
        return self.dice.choice(known).replace("#", str(self.dice.randint(2, 12))).capitalize()

    def words(self, least: int, most: int) -> str:
        """Words of no language, which stand for all that the word lists lack."""
        count = self.dice.randint(least, most)
        parts = ("qua", "zor", "vex", "plu", "jir", "wob")
        made = ("".join(self.dice.choices(parts, k=self.dice.randint(1, 3))) for _ in range(count))
        return " ".join(made).capitalize()

    def named(self, *names: str) -> str:
        """A class attribute for an element that holds an amount."""
        given = {
            "named": self.dice.choice(names) if names else "",
            "all price": "price" if self.chance(0.9) else "",
            "hashed": f"x{self.dice.randrange(10, 99)}q",
        }.get(self._naming)
        return f' class="{given}"' if given else ""

    def block(self, amount: Decimal, before: str = "", after: str = "", *names: str) -> str:
        """An amount with its words, in one of the ways in which themes lay those out."""
        tag, named, money = self._tag, self.named(*names), self.money(amount)
        before += self.dice.choice(["", ":"]) if before else ""
        forms = [
            f"<{tag}{named}>{before} {money} {after}</{tag}>",
            f"<div><span>{before}</span> <span{named}>{money}</span> <small>{after}</small></div>",
            f"<div>{before} <b{named}>{money}</b> {after}</div>",
        ]
        if before and not after and len(before) < 24:
            forms += [
                f"<div><p>{before}</p><p{named}>{money}</p></div>",
                f"<table><tr><th>{before}</th><td{named}>{money}</td></tr></table>",
            ]
        inner = self.dice.choice([forms[0], *forms])
        depth = self._depth + inner.startswith("<span")
        return f"{'<div>' * depth}{inner}{'</div>' * depth}"

    def labelled(self, amount: Decimal, role: str, *names: str) -> str:
        sides = [side for side in ("before", "after") if phrases(self.language, role, side)]
        side = self.dice.choice(sides or ["after" if role == "per_unit" else "before"])
        words, more = self.phrase(role, side), self.words(1, 3) if self.chance(0.15) else ""
        if side == "before":
            return self.block(amount, f"{more} {words}".strip(), "", *names)
        return self.block(amount, "", f"{words} {more}".strip(), *names)

    def price(self, amount: Decimal) -> str:
        names = ("price", "price", "product-price", "price_color", "amount", "current-price")
        how = self.dice.random()
        if how < 0.25:
            return self.labelled(amount, self.dice.choice(["price", "price", "with_tax"]), *names)
        if how < 0.3:
            return self.labelled(amount, self.dice.choice(["regular", "from", "sale"]), *names)
        if how < 0.4:
            words = self.words(1, 3)
            return self.block(amount, *self.dice.sample([words, ""], 2), *names)
        return self.block(amount, "", "", *names)

    def sale(self, amount: Decimal, was: Decimal) -> str:
        """A price and the one that it replaced, which a style sheet may be all that marks."""
        now, before = self.money(amount), self.money(was)
        if self.chance(0.3):
            pair = [self.labelled(was, "regular", "price"), self.labelled(amount, "sale", "price")]
            pair[1] = self.dice.choice([pair[1], self.block(amount, "", "", "price")])
            return "".join(self.dice.sample(pair, 2))
        old = self.dice.choice(
            [f"<del>{before}</del>", f"<s>{before}</s>", f"<span>{before}</span>"]
        )
        pair = [old, f"<span{self.named('price', 'sale-price', '')}>{now}</span>"]
        return f"<p{self.named('price', 'prices')}>{' '.join(self.dice.sample(pair, 2))}</p>"

    def decoy(self, price: Decimal, role: str) -> tuple[str, Decimal]:
        """An amount that is not the price, and says so by its words or its class."""
        amount = self.times(price, *_TIMES_THE_PRICE[role])
        if role == "list" and self.chance(0.4):
            struck = self.dice.choice(
                ["<del>{}</del>", '<i style="text-decoration:line-through">{}</i>']
            )
            return f"<div{self.named('price')}>{struck.format(self.money(amount))}</div>", amount
        if role in _CLASSES and self.chance(0.2):
            return f'<p class="{self.dice.choice(_CLASSES[role])}">{self.money(amount)}</p>', amount
        return self.labelled(amount, role, "price", "", *_CLASSES.get(role, ())), amount

    def aside(self, price: Decimal) -> str:
        """An amount that only its place shows not to be the price: an add-on's, or a sentence's."""
        money, named = self.money(self.times(price, 0.03, 3)), self.named("price")
        name, heading = self.words(2, 4), self.dice.choice(["<h3>{}</h3>", "<h2>{}</h2>", ""])
        heading = heading.format(self.words(1, 3))
        return self.dice.choice(
            [
                f"<p>{self.words(3, 12)} {money} {self.words(0, 8)}.</p>",
                f'<label><input type="checkbox"> {name} <b{named}>{money}</b></label>',
                f"<div>{heading}<p>{name} <span{named}>{money}</span></p></div>",
                f"<div>{heading}<p>{name}</p><p{named}>{money}</p></div>",
                f"<div>{heading}<div><p>{name}</p><p{named}>{money}</p></div></div>",
                f'<p><a href="/p/{name[:3]}">{name}</a> <span{named}>{money}</span></p>',
                f"<p>{name} +<span{named}>{money}</span></p>",
            ]
        )

    def cards(self, price: Decimal, count: int) -> str:
        named, button = self.named("price"), self.button() if self.chance(0.4) else ""
        picture = '<a href="/p/{n}"><img src="a.jpg"></a>' if self.chance(0.7) else ""
        title = self.dice.choice(
            ['<h3><a href="/p/{n}">{name}</a></h3>', '<a href="/p/{n}">{name}</a>']
        )
        heading = f"<h2>{self.phrase('others')}</h2>" if self.chance(0.5) else ""
        cards = (
            f"<li>{(picture + title).format(n=n, name=self.words(2, 4))}"
            f"<p{named}>{self.money(self.times(price, 0.2, 3))}</p>{button}</li>"
            for n in range(count)
        )
        return f"<section>{heading}<ul>{''.join(cards)}</ul></section>"

    def button(self, *, disabled: bool = False) -> str:
        return f"<button{' disabled' * disabled}>{self.phrase('buy')}</button>"

    def statement(self, kind: str) -> str:
        named = self.dice.choice(["", "", ' class="stock"', ' class="availability"'])
        return f"<p{named}>{self.phrase(kind)}</p>"

    def stock(self, state: str) -> str:
        """What a page shows when its product is in that state, and what may mislead."""
        said, sold_out = self.statement(state), self.phrase("out_of_stock")
        if state == "in_stock":
            misleading = [
                f'<span class="badge">{sold_out}</span>',
                f'<ul class="sizes"><li>XL {sold_out}</li></ul>',
                f"<p>{sold_out} {self.phrase('elsewhere')}</p>",
            ]
            noise = self.dice.choice(misleading) if self.chance(0.25) else ""
            return self.dice.choice([said, noise + self.button(), said + self.button() + noise])
        ways = [said, said, f"<button>{self.phrase(state)}</button>"]
        if state == "preorder":
            return self.dice.choice([*ways, said + self.button()])
        plainly = f'<p class="stock">{sold_out}</p>{self.button()}'
        disabled = [said + self.button(disabled=True), f"<button disabled>{sold_out}</button>"]
        return self.dice.choice([*ways, *disabled, plainly])
