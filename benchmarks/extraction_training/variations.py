"""More pages from a real one: with its markup hidden, decoys added, its currency swapped."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from random import Random

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from benchmarks.extraction_training.pages import Page
from benchmarks.extraction_training.themes import ROLES, Theme
from pricelake.core.words import LANGUAGES
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.layout import PageLayout
from pricelake.spiders.extraction.lines import is_hidden
from pricelake.spiders.extraction.page import HtmlPage

_PRICE_TAGS = "meta[property*=price], meta[name*=price], meta[itemprop], link[itemprop]"


def candidates_of(page: Page) -> Candidates:
    return Candidates(PageLayout(HtmlPage(html_to_unicode(None, page.body)[1], page.url)), {})


def variations(page: Page, dice: Random) -> Iterator[Page]:
    plans = (
        ["hide_markup"],
        ["hide_markup", "add_decoys"],
        ["hide_markup", "hash_classes", "swap_currency"],
        ["add_decoys", dice.choice(["swap_currency", "hash_classes", "sell_out"])],
        [dice.choice(["age_markup", "hide_price"]), dice.choice(["hash_classes", "swap_currency"])],
        [dice.choice(["discontinue", "withdraw_price"])],
    )
    for plan in plans:
        variation = _Variation(page, dice)
        if not variation.showings:
            return
        if all(getattr(variation, step)() is not False for step in plan):
            body = b"\xef\xbb\xbf" + (variation.document.html or "").encode()
            yield replace(variation.page, body=body, source="variation")


class _Variation:
    """Each step changes the document and its labels. One that does not apply returns False."""

    def __init__(self, page: Page, dice: Random) -> None:
        self.page, self.dice, self.found = page, dice, candidates_of(page)
        self.document, prices = self.found.page.document, page.prices or frozenset()
        self.visible = [one.shown for one in self.found.prices if one.shown]
        self.showings = [one for one in self.visible if one.amount in prices and not one.foreign]
        self.is_marked = any(one.amount in prices for one in self.found.marked)
        self.stock = [one for one in self.found.stock if not one.foreign]
        sign = next((one.money.sign for one in self.showings if one.money.sign), "$")
        language = page.language if page.language in LANGUAGES and dice.random() < 0.5 else None
        self.theme = Theme(dice, language, sign)

    def hide_markup(self) -> None:
        scripts = "script" if self.theme.chance(0.6) else "script[type*=json]"
        for node in self.document.css(f"{scripts}, {_PRICE_TAGS}"):
            node.remove(recursive=False)
        for node in self.document.css(":is([itemprop], [itemscope])"):
            for name in {"itemprop", "itemscope", "itemtype"} & node.attributes.keys():
                del node.attrs[name]
        if not (self.stock and self.page.stock):
            self.page = replace(self.page, stock=None)

    def add_decoys(self) -> None:
        price = self.dice.choice(self.showings[:2])
        box = next((node for node in price.around if node.tag in ("div", "p", "ul")), None)
        roles = [role for role in ROLES if role != "list" or not self.page.list_prices]
        for role in self.dice.sample(roles, self.dice.randint(1, 2)):
            html, amount = self.theme.decoy(price.amount, role)
            html = self.theme.aside(price.amount) if role == "extra" else html
            self._insert(html, box or price.around[-1], before=self.theme.chance(0.4))
            if role == "list":
                self.page = replace(self.page, list_prices=frozenset([amount]))

    def hash_classes(self) -> None:
        for node in {node.mem_id: node for one in self.visible for node in one.around}.values():
            if not is_hidden(node):
                node.attrs["class"] = f"q{zlib.crc32(str(node.attrs.get('class')).encode()) % 999}"
                node.attrs["id"] = ""

    def swap_currency(self) -> None:
        """Shops convert what they show, and leave the markup's currency."""
        new = self.dice.choice(["€", "£", "₹", "R$", "CHF ", "zł "])
        for one in self.visible:
            for node in one.around[:2][-1].traverse(include_text=True):
                text = node.text_content if node.tag == "-text" else None
                if text and one.money.sign and one.money.sign in text:
                    node.insert_before(text.replace(one.money.sign, new))
                    node.remove(recursive=False)
                    break

    def sell_out(self) -> bool:
        if not (button := self.found.button):
            return False
        self._insert(self.theme.stock("out_of_stock"), button.around[0])
        self._blank(one.around[0] for one in self.stock)
        self.page = replace(self.page, stock=frozenset(["out_of_stock"]))
        return True

    def age_markup(self) -> bool:
        """Markup and scripts keep an earlier price."""
        old = self.theme.times(self.showings[0].amount, 0.6, 1.6)
        prices = self.page.prices or frozenset()

        def aged(text: str) -> str:
            return re.sub(
                r"\d+(\.\d+)?", lambda n: str(old) if Decimal(n[0]) in prices else n[0], text
            )

        for node in self.document.css(f"script[type*='ld+json'], {_PRICE_TAGS}, [content]"):
            if node.tag == "script" and node.first_child:
                node.first_child.replace_with(aged(node.text()))
            elif content := node.attrs.get("content"):
                node.attrs["content"] = aged(content)
        return self.is_marked

    def hide_price(self) -> bool:
        """A script draws the price, and only markup states it."""
        self._remove_price()
        self.page = replace(self.page, list_prices=None)
        return any(one.source != "microdata" and not one.role for one in self.found.marked) and (
            self.is_marked
        )

    def withdraw_price(self) -> None:
        self._remove_price()
        self.hide_markup()
        for node in self.document.css("script"):
            node.remove(recursive=False)
        self.page = replace(self.page, prices=frozenset(), list_prices=None)

    def discontinue(self) -> None:
        """The page says so in place of its price, which markup may keep."""
        self._insert(self.theme.statement("discontinued"), self.showings[0].around[-1])
        self._remove_price()
        self._blank(one.around[0] for one in self.stock)
        self.page = replace(
            self.page, prices=frozenset(), list_prices=None, stock=frozenset(["out_of_stock"])
        )

    def _remove_price(self) -> None:
        """With the amounts beside it, which would mean nothing alone."""
        lines = [one.line for one in self.showings]
        near = (one for one in self.visible if min(abs(one.line - at) for at in lines) <= 3)
        for one in near:
            if (line := self.found.layout.line(one.line)) and (
                not one.foreign or one.line in lines
            ):
                self._blank(line.elements)

    def _blank(self, elements: Iterator[LexborNode] | list[LexborNode]) -> None:
        for element in elements:
            if element.tag == "input":
                element.attrs["value"] = ""
            for node in list(element.iter(include_text=True)):
                if node.tag == "-text":
                    node.remove(recursive=False)

    def _insert(self, html: str, beside: LexborNode, *, before: bool = True) -> None:
        new = LexborHTMLParser(f"<div>{html}</div>").css_first("div")
        (beside.insert_before if before else beside.insert_after)(new)
