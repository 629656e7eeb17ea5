"""Accuracy and CPU time of generic extraction: `python -m benchmarks.extraction`.

It trains the rankers once for each fold of shops, which takes a few minutes. With `--check` it
leaves the timing out, and fails if a figure has fallen.
"""

import json
import logging
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

import extruct

from benchmarks import DATA, Row, print_table, read_jsonl
from benchmarks.cost import cost_of
from benchmarks.extraction_training import pages
from benchmarks.extraction_training.examples import all_examples
from benchmarks.extraction_training.folds import Answer, answers, fold_rankers, verdict
from benchmarks.extraction_training.pages import FOLDS, TUNING_FOLDS, Page
from pricelake import Offer
from pricelake.core.money import markup_amount, parse_amount
from pricelake.spiders.extraction import read_reply
from pricelake.spiders.extraction.linked_data import objects_in
from pricelake.spiders.extraction.ranking.ranker import rankers
from pricelake.spiders.extraction.shop import Shop
from pricelake.spiders.extraction.templates import MIN_PAGES

SYNTAXES = ["json-ld", "microdata", "opengraph"]
LEAST = {"right": 0.925, "not wrong": 0.975, "price": 0.9, "sku": 0.92, "availability": 0.95}
"""Of left-out shops. Each lies a little under its figure, as trainings vary."""
LEAST_SHIPPED = {"right": 0.965, "not wrong": 0.99}
"""The shipped rankers were trained on these pages, so this shows only that they fit the code."""
_IN_MARKUP = (
    ("price", "lowPrice", "product:price:amount", "og:price:amount"),
    ("priceCurrency", "product:price:currency", "og:price:currency"),
)


def by_extruct(page: Page) -> Offer:
    """The first price in markup."""
    found = extruct.extract(page.body, page.url, errors="ignore", syntaxes=SYNTAXES, uniform=True)
    for _, item in objects_in([found.get(syntax) for syntax in SYNTAXES]):
        amount, currency = (next(filter(None, map(item.get, keys)), "") for keys in _IN_MARKUP)
        if price := markup_amount(amount):
            return Offer(price=price, currency=str(currency).upper() or None)
    return Offer()


def shares(found: list[Answer]) -> dict[str, float]:
    """Shops weigh alike."""
    sizes, total = Counter(page.shop for page, _ in found), defaultdict(float)
    for page, offer in found:
        total[verdict(page, offer)] += 1 / sizes[page.shop] / len(sizes)
    return total


def shop_rows(found: list[Answer]) -> Iterator[Row]:
    plain = [(page, by_extruct(page)) for page, _ in found]
    for shops, folds in (("All", range(FOLDS)), ("Not used in tuning", range(TUNING_FOLDS, FOLDS))):
        for reader, given in (("pricelake", found), ("extruct", plain)):
            some = [(page, offer) for page, offer in given if page.fold in folds]
            row = {"Shops": f"{shops} ({len({page.shop for page, _ in some})})", "Reader": reader}
            yield row | {
                k.capitalize(): f"{shares(some)[k]:.1%}" for k in ("right", "wrong", "missed")
            }


def f1s(found: list[Answer]) -> dict[str, float]:
    """By the benchmark's own rules, in which unknown stock counts as in stock."""
    pairs = defaultdict(list)
    for page, offer in found:
        stock = "out_of_stock" if offer.availability == "out_of_stock" else "in_stock"
        pairs["price"].append((offer.price, page.prices))
        pairs["sku"].append((offer.sku, page.skus))
        pairs["availability"].append((stock, page.stock))
    return {field: _f1(given) for field, given in pairs.items()}


def page_rows(found: list[Answer]) -> Iterator[Row]:
    peers = json.loads((DATA / "pages/peers.json").read_text())
    keys = json.loads((DATA / "pages/labels.json").read_text())
    readers = {"pricelake": found}
    for peer, given in peers.items():
        readers[peer] = [
            (page, _as_offer(given[key])) for (page, _), key in zip(found, keys, strict=True)
        ]
    for reader, given in readers.items():
        yield {"Reader": reader} | {f"F1 of `{k}`": f"{f1:.3f}" for k, f1 in f1s(given).items()}


def calibration_rows(found: list[Answer]) -> Iterator[Row]:
    for low, high in ((0, 0.8), (0.8, 0.9), (0.9, 0.97), (0.97, 1)):
        some = [(p, o) for p, o in found if o.price and low < (o.confidence or 0) <= high]
        yield {
            "Confidence up to": high,
            "Prices": len(some),
            "Mean confidence": f"{sum(o.confidence for _, o in some) / len(some):.2f}",
            "Amount right": f"{sum(o.price in p.prices for p, o in some) / len(some):.2f}",
        }


def other_rows(found: list[Answer]) -> Iterator[Row]:
    stocked = [(offer.availability, page.stock) for page, offer in found if page.stock]
    listed = [(offer.list_price, page.list_prices) for page, offer in found]
    strings = read_jsonl("prices/price_strings.jsonl")
    locales = {".": "en", ",": "de"}
    right = sum(
        parse_amount(row["text"], locale=locales.get(row["decimal_separator"]))
        == (row["amount"] and Decimal(row["amount"]))
        for row in strings
    )
    yield {"Measure": "F1 of `list_price` on the shops' pages", "Result": f"{_f1(listed):.3f}"}
    yield {"Measure": "F1 of `availability` on them", "Result": f"{_f1(stocked):.3f}"}
    yield {"Measure": "Price strings read rightly", "Result": f"{right:,} of {len(strings):,}"}


def speed_rows() -> Iterator[Row]:
    """Page by page in turn, so that a busy machine slows all readers alike."""
    by_shop = defaultdict(list)
    for page in pages.shops():
        by_shop[page.shop].append(page)
    cases = {"A lone page of Zyte's": [(page, None) for page in pages.zyte_pages()]}
    cases["A lone page of each shop"] = [(group[0], None) for group in by_shop.values()]
    _timed(
        "Load the word lists and rankers",
        [(page, None) for page in islice(pages.unlabelled_pages(), 20)],
    )
    for name, given in cases.items():
        yield _timed(name, given)
    yield _timed(
        "A page read by template", [one for g in by_shop.values() for one in _by_template(g)]
    )


def _by_template(group: list[Page]) -> Iterator[tuple[Page, Shop]]:
    """The shop's other pages that fit the template of its first."""
    shop, first = Shop(), read_reply(group[0].body, group[0].url)
    for _ in range(MIN_PAGES):
        shop.learn(first)
    for page in group[1:]:
        found = read_reply(page.body, page.url, shop=shop)
        if found.findings.method == "template":
            yield page, shop


def _timed(name: str, cases: list[tuple[Page, Shop | None]]) -> Row:
    ours = theirs = 0.0
    for page, shop in cases:
        ours += cost_of(read_reply, page.body, page.url, shop=shop).cpu_seconds
        theirs += cost_of(
            extruct.extract, page.body, page.url, errors="ignore", syntaxes=SYNTAXES
        ).cpu_seconds
    milliseconds = f"{1000 * ours / len(cases):.0f} ms"
    return {
        "Work": name,
        "Pages": len(cases),
        "CPU time": milliseconds,
        "Against extruct": f"{ours / theirs:.1f} times",
    }


def _f1(pairs: list[tuple[object, frozenset | None]]) -> float:
    right = sum(given in (wanted or ()) for given, wanted in pairs)
    return 2 * right / sum(bool(given) + bool(wanted) for given, wanted in pairs)


def _as_offer(answer: dict[str, str]) -> Offer:
    stock = "out_of_stock" if answer.get("availability") == "OutOfStock" else None
    return Offer(
        price=markup_amount(answer.get("price")), sku=answer.get("sku"), availability=stock
    )


def _falls(found: list[Answer], least: dict[str, float], rankers: str) -> Iterator[str]:
    figures = shares([one for one in found if one[0].source == "shops"])
    figures |= {"not wrong": 1 - figures["wrong"]} | f1s(
        [one for one in found if one[0].source == "pages"]
    )
    for name, floor in least.items():
        if figures[name] < floor:
            yield f"With the {rankers} rankers, `{name}` is {figures[name]:.3f}, under {floor}."


def main() -> str | None:
    logging.getLogger("extruct").setLevel(logging.CRITICAL)
    speeds = [] if "--check" in sys.argv else [list(speed_rows())]
    found = answers(fold_rankers(all_examples()))
    shops, zyte = (
        [one for one in found if one[0].source == source] for source in ("shops", "pages")
    )
    for rows in (
        shop_rows(shops),
        page_rows(zyte),
        calibration_rows(found),
        other_rows(shops),
        *speeds,
    ):
        print_table(rows)
        print()
    shipped = answers([dict(rankers())] * FOLDS)
    return (
        "\n".join([*_falls(found, LEAST, "left-out"), *_falls(shipped, LEAST_SHIPPED, "shipped")])
        or None
    )


if __name__ == "__main__":
    sys.exit(main())
