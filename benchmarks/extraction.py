"""Accuracy and CPU time of generic extraction: `python -m benchmarks.extraction`."""

import gzip
import json
import logging
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import extruct

from benchmarks import DATA, print_table, read_jsonl
from benchmarks.cost import cost_of
from pricelake.core.money import parse_amount
from pricelake.spiders.extraction import read_reply

Labelled = tuple[bytes, dict[str, Any]]


def labelled_pages() -> list[Labelled]:
    labels = json.loads((DATA / "pages/labels.json").read_text())
    return [
        (gzip.decompress((DATA / f"pages/{key}.html.gz").read_bytes()), label)
        for key, label in labels.items()
    ]


def speed(pages: list[Labelled]) -> Iterator[tuple[str, str]]:
    """One cold pass, page by page in turn, so that a busy machine slows all readers alike."""
    ours = whole = lean = 0.0
    syntaxes = ["json-ld", "microdata", "opengraph"]
    for body, label in pages:
        url = label["url"]
        ours += cost_of(read_reply, body, url, generic=True).cpu_seconds
        lean += cost_of(extruct.extract, body, url, errors="ignore", syntaxes=syntaxes).cpu_seconds
        whole += cost_of(extruct.extract, body, url, errors="ignore").cpu_seconds
    yield "CPU time a page", f"{1000 * ours / len(pages):.0f} ms"
    yield "Against extruct with its defaults", f"{ours / whole:.2f} times"
    yield "Against extruct for JSON-LD, microdata and OpenGraph only", f"{ours / lean:.1f} times"


def accuracy(pages: list[Labelled]) -> Iterator[tuple[str, str]]:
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
        yield f"F1 of `{field}`", f"{2 * right / given_and_wanted:.3f}"


def amounts() -> tuple[str, str]:
    rows = read_jsonl("prices/price_strings.jsonl")
    locales = {".": "en", ",": "de"}
    right = sum(
        parse_amount(row["text"], locale=locales.get(row["decimal_separator"]))
        == (row["amount"] and Decimal(row["amount"]))
        for row in rows
    )
    return "Amounts read rightly", f"{right:,} of {len(rows):,}"


def main() -> None:
    logging.getLogger("extruct").setLevel(logging.CRITICAL)
    logging.getLogger("rdflib").setLevel(logging.CRITICAL)
    pages = labelled_pages()
    figures = [*speed(pages), *accuracy(pages), amounts()]
    print_table({"Measure": measure, "Result": result} for measure, result in figures)


if __name__ == "__main__":
    main()
