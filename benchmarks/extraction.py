"""Accuracy and CPU time of generic extraction: `python -m benchmarks.extraction`."""

import gzip
import json
import logging
import time
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import extruct

from benchmarks import DATA
from lake.money import parse_amount
from spiders.extraction import read_reply

Labelled = tuple[bytes, dict[str, Any]]


def labelled_pages() -> list[Labelled]:
    labels = json.loads((DATA / "pages/labels.json").read_text())
    return [
        (gzip.decompress((DATA / f"pages/{key}.html.gz").read_bytes()), label)
        for key, label in labels.items()
    ]


def cpu_seconds(read: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    read(*arguments, **options)
    return time.process_time() - start


def speed(pages: list[Labelled]) -> None:
    """One cold pass, page by page in turn, so that a busy machine slows all readers alike."""
    ours = whole = lean = 0.0
    syntaxes = ["json-ld", "microdata", "opengraph"]
    for body, label in pages:
        url = label["url"]
        ours += cpu_seconds(read_reply, body, url, generic=True)
        lean += cpu_seconds(extruct.extract, body, url, errors="ignore", syntaxes=syntaxes)
        whole += cpu_seconds(extruct.extract, body, url, errors="ignore")
    print(f"CPU a page: {1000 * ours / len(pages):.1f} ms")
    print(f"  {ours / whole:.2f} of extruct's with its defaults")
    print(f"  {ours / lean:.2f} of extruct's for {', '.join(syntaxes)} only")


def accuracy(pages: list[Labelled]) -> None:
    """F1 by the benchmark's own rules, in which unknown stock counts as in stock."""
    tallies = {field: [0, 0] for field in ("price", "sku", "availability")}
    for body, label in pages:
        readings = read_reply(body, label["url"], generic=True).readings
        answers = {
            field: getattr(readings[0].offer, field) if readings else None for field in tallies
        }
        sold_out = answers["availability"] == "out_of_stock"
        answers["availability"] = "OutOfStock" if sold_out else "InStock"
        accepted = label | {"price": [Decimal(price) for price in label.get("price", [])]}
        for field, tally in tallies.items():
            tally[0] += answers[field] in accepted.get(field, [])
            tally[1] += bool(answers[field]) + bool(accepted.get(field))
    for field, (right, given_and_wanted) in tallies.items():
        print(f"{field} F1 on {len(pages)} pages: {2 * right / given_and_wanted:.3f}")


def amounts() -> None:
    lines = (DATA / "prices/price_strings.jsonl").read_text().splitlines()
    locales = {".": "en", ",": "de"}
    right = sum(
        parse_amount(row["text"], locale=locales.get(row["decimal_separator"]))
        == (row["amount"] and Decimal(row["amount"]))
        for row in map(json.loads, lines)
    )
    print(f"Price strings: {right} of {len(lines)}")


def main() -> None:
    logging.getLogger("extruct").setLevel(logging.CRITICAL)
    logging.getLogger("rdflib").setLevel(logging.CRITICAL)
    pages = labelled_pages()
    speed(pages)
    accuracy(pages)
    amounts()


if __name__ == "__main__":
    main()
