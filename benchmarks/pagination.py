"""Accuracy of next-page links: `python -m benchmarks.pagination`."""

import zlib
from typing import Any

from benchmarks import f1_scores, print_table, read_jsonl
from pricelake.core import urls
from pricelake.spiders.extraction.listing.next_page import next_page
from pricelake.spiders.extraction.page import HtmlPage

Row = dict[str, Any]


def is_held_out(row: Row) -> bool:
    """A third of the sites. No rule may be written for their pages."""
    return zlib.crc32(row["site"].encode()) % 3 == 0


def marked_next(row: Row) -> set[str | None]:
    """Where the links marked "next" lead, less those that only run a script."""
    marked = {urls.normalise(link["url"] or "") for link in row["links"] if link["label"] == "NEXT"}
    return marked - {None, urls.normalise(row["url"])}


def report(part: str, rows: list[Row]) -> Row:
    right = given = wanted = 0
    for row in rows:
        found, marked = next_page(HtmlPage(row["html"], row["url"])), marked_next(row)
        right += found is not None and urls.normalise(found) in marked
        given += found is not None
        wanted += bool(marked)
    return {"Next page": part, "Pages": len(rows)} | f1_scores(right, given, wanted)


def main() -> None:
    rows = read_jsonl("crawl/pagination.jsonl.gz")
    tuned, held = ([row for row in rows if is_held_out(row) == held] for held in (False, True))
    print_table([report("Tuned on", tuned), report("Held out", held), report("All", rows)])


if __name__ == "__main__":
    main()
