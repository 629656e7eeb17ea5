"""One shop's pages, read together."""

from dataclasses import replace
from decimal import Decimal
from random import Random

import pytest

from benchmarks.extraction_training.themes import ROLES, Theme
from pricelake import extract_shop
from pricelake.spiders.extraction.shop import Shop, read_together
from pricelake.spiders.middlewares.shards.messages import Answer
from pricelake.spiders.readers import read
from tests.spiders.extraction.shops import (
    amounts,
    markup,
    page,
    price_of,
    replies,
    two_amounts,
    url_of,
)


def prices(pages):
    found = extract_shop(replies(pages))
    return {n: offers[0].price if offers else None for n, offers in zip(pages, found, strict=True)}


def right(pages):
    return {number: price_of(number) for number in pages}


def wrong(pages):
    return {n: price for n, price in prices(pages).items() if price not in (None, price_of(n))}


def crawled(pages, *earlier):
    """The prices of a walk that recalls what earlier ones learned, and the shop after it."""
    shop = Shop()
    for learned in earlier:
        shop.remember(learned, walked=True)
    found = read_together(replies(pages), lambda reply: read(*reply, shop=shop), shop)
    return {n: one.readings[0].offer.price for n, one in zip(pages, found, strict=True)}, shop


def learned_from(pages):
    return crawled(pages)[1].conclude(walked=True)


@pytest.mark.parametrize("seed", range(6))
def test_confident_pages_settle_doubtful_ones_whatever_their_order(seed):
    pages = {n: two_amounts(n, marked=n < 6) for n in Random(seed).sample(range(12), 12)}
    assert prices({n: pages[n] for n in range(6, 12)}) != right(range(6, 12))
    assert prices(pages) == right(pages)


def test_a_shop_has_several_templates():
    def layouts(n):
        price, marked = price_of(n), markup(n) if n < 30 else ""
        sale = f"<p><del>${price + 9}</del> <ins>${price}</ins></p>"
        return [
            page(n, amounts(qa=price + 6, qb=price), head=marked),
            page(n, sale, head=marked),
            page(n, amounts(price=price), head=marked, buy="<p>Sold out</p>"),
            page(n, amounts(book=price, bound=price - 4), head=marked, heading="h1 class=title"),
        ]

    pages = {n: layouts(n)[n % 4] for n in reversed(range(40))}
    for n, [offer] in zip(pages, extract_shop(replies(pages)), strict=True):
        assert offer.price == price_of(n)
        assert offer.list_price == price_of(n) + 9 or n % 4 != 1
        assert (offer.availability == "out_of_stock") == (n % 4 == 2)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("name", ["zz", "price", "price-promo", "special"])
@pytest.mark.parametrize("has_markup", [True, False])
def test_a_price_that_only_a_style_sheet_strikes_out_is_never_given(name, is_first, has_markup):
    pages = {n: page(n, amounts(price=price_of(n)), head=markup(n) * has_markup) for n in range(9)}
    for n in (0, 4, 8):
        both = [amounts(**{name: price_of(n)}), amounts(price=price_of(n) + 15)]
        pages[n] = page(n, "".join(both if is_first else both[::-1]), head=markup(n) * has_markup)
    assert not wrong(pages)
    assert all(prices(pages)[n] for n in (1, 2, 3, 5, 6, 7))


@pytest.mark.parametrize("at", [4, 12, 21])
def test_a_redesign_in_the_middle_of_a_crawl_gives_no_wrong_price(at):
    def design(n):
        return two_amounts(n, marked=n % 3 != 2, price_in="qb" if n < at else "qa")

    pages = {n: design(n) for n in range(24)}
    assert not wrong(pages)
    assert all(price for n, price in prices(pages).items() if n % 3 != 2)


def test_a_redesign_between_crawls_is_noticed_and_relearned():
    old = learned_from({n: two_amounts(n, marked=True) for n in range(30)})
    unmarked = {n: two_amounts(n) for n in range(6)}
    assert crawled(unmarked, old)[0] == right(unmarked)
    assert crawled({n: two_amounts(n, marked=True) for n in range(4)}, old)[1].misfit() is None

    new = {n: two_amounts(n, marked=n >= 6, price_in="qa") for n in range(10)}
    found, shop = crawled(new, old)
    assert (found, shop.misfit()) == (right(new), "p.qb")
    later = {n: new[n] for n in range(6)}
    assert crawled(later, old, learned_from(new))[0] == right(later)


def test_a_page_of_delivery_terms_does_not_fit_a_products_template():
    pages = {n: page(n, f"<p>${price_of(n)}</p>", head=markup(n)) for n in range(5)}
    terms = b"<html><h1>Returns</h1><p>$4.90</p><p>$9.90</p>", "https://shop.example/returns"
    assert extract_shop([*replies(pages), terms])[-1] == extract_shop([terms])[0]


def made_up_shop(seed):
    """Pages of one theme, each in one of three layouts."""
    dice = Random(seed)
    layouts = [dice.random() for _ in range(3)]
    for n in range(18):
        theme, price = Theme(Random(seed), "en"), price_of(n)
        theme.dice = Random(layouts[n % 3])
        is_sale = theme.chance(0.3)
        box = [theme.sale(price, price + 11) if is_sale else theme.price(price)]
        roles = [role for role in ROLES if role != "list" or not is_sale]  # One list price at most.
        for role in theme.dice.sample(roles, theme.dice.randint(0, 3)):
            filler = "<p>Words</p>" * theme.dice.choice([0, 0, 2, 6])
            box.insert(theme.dice.randint(0, len(box)), filler + theme.decoy(price, role)[0])
        head = markup(n) * theme.chance(0.5) * (theme.currency == "USD")
        stock = theme.stock(dice.choice(["in_stock", "in_stock", "out_of_stock"]))
        yield page(n, "".join(box), head=head, buy=stock).encode(), url_of(n)


@pytest.mark.slow
def test_a_page_read_by_template_gives_what_the_ranker_alone_gives():
    def unsure(found):
        return [replace(one, offer=replace(one.offer, confidence=None)) for one in found.readings]

    by_template = 0
    for seed in range(40):
        shop = Shop()
        for reply in made_up_shop(seed):
            alone = read(*reply, shop=Shop(clues=shop.clues))
            shop.learn(found := read(*reply, shop=shop))
            if found.findings.method == "template":
                by_template += 1
                assert unsure(found) == unsure(alone), seed
    assert by_template > 100


def test_one_pages_code_settles_the_other_pages_dollars():
    pages = {n: page(n, amounts(price=price_of(n))) for n in range(5)}
    pages[5] = page(5, amounts(price=f"{price_of(5)} CAD"))
    assert {offer.currency for [offer] in extract_shop(replies(pages))} == {"CAD"}


def test_a_clue_outlasts_its_page_until_a_walk_finds_another():
    def currency(notice, *earlier):
        shop = Shop()
        for learned in earlier:
            shop.remember(learned, walked=True)
        shop.learn(read(page(1, amounts(price=Decimal(5)) + notice).encode(), url_of(1), shop=shop))
        learned = shop.conclude(walked=True)
        plain = read(page(2, amounts(price=Decimal(6))).encode(), url_of(2), shop=shop)
        return plain.readings[0].offer.currency, learned

    code, canadian = currency("<p>All prices are in CAD</p>")
    assert code == currency("", canadian)[0] == "CAD"
    assert currency("<p>All prices are in AUD</p>", canadian)[0] == "AUD"


def test_a_shards_answer_carries_a_pages_findings():
    for html in (two_amounts(1, marked=True), two_amounts(2)):
        found = replace(read(html.encode(), url_of(1)), document=None)
        assert Answer.unpack(Answer(found=found).pack())[0].found.findings == found.findings


def test_a_lone_currency_notice_counts_however_late_its_page_comes():
    notices = [""] * 40 + ["<p>All prices are in New Zealand dollars.</p>"]
    replies = [
        (
            f"<html lang=en><h1>Lamp {n}</h1><b class=price>${n + 20}.50</b>"
            f"<button>Add to cart</button>{notice}".encode(),
            f"https://lamps.example/item/lamp-{n}",
        )
        for n, notice in enumerate(notices)
    ]
    assert {offers[0].currency for offers in extract_shop(replies)} == {"NZD"}
