"""Precision, recall and F of the URL classifiers: `python -m benchmarks.url_classes [HOME...]`.

It crawls the demo's shops. Each HOME adds the sites that have been crawled there.
"""

import sys
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Row, print_table, read_jsonl
from pricelake.demo.sites import opened_shops
from pricelake.lake import catalogue, replies
from pricelake.lake.home import Home
from pricelake.spiders.crawl import crawl
from pricelake.spiders.urls.classes import Bayes, Patterns, UrlClass, label

PAGE_TYPES: dict[str, UrlClass] = {"product": "product", "collection": "index"}

Examples = list[tuple[str, UrlClass]]
Split = tuple[Examples, Examples]
"""What a classifier is trained on, and what it is then tested on."""


def report(title: str, splits: list[Split]) -> Iterator[Row]:
    answers = defaultdict(list)
    for name, make in (("Patterns", Patterns), ("Naive Bayes", Bayes)):
        for training, held_out in splits:
            classifier = make()
            for url, url_class in training:
                classifier.learn(url, url_class)
            answers[name] += [(truth, classifier.classify(url)) for url, truth in held_out]
    for each, wanted in Counter(truth for truth, _ in answers["Patterns"]).most_common():
        row = {"URLs": title, "Class (count)": f"{each} ({wanted})"}
        for name, pairs in answers.items():
            right, given = pairs.count((each, each)), sum(answer == each for _, answer in pairs)
            scores = (right / max(given, 1), right / wanted, 2 * right / (given + wanted))
            row[name] = " / ".join(f"{score:.2f}" for score in scores)
        yield row


def url_types() -> Iterator[Row]:
    rows = [row for row in read_jsonl("crawl/url_types.jsonl.gz") if not row["duplicate"]]
    sites: dict[str, Examples] = defaultdict(list)
    for row in rows:
        sites[row["site"]].append((row["url"], PAGE_TYPES.get(row["page_type"], "other")))
    pooled: Split = [], []
    for site, examples in sites.items():
        pooled[zlib.crc32(site.encode()) % 3 == 0].extend(examples)
    yield from report("Other sites than those trained on", [pooled])


def crawled(home: Home) -> Iterator[Examples]:
    """Each site's pages, once each, labelled by what its crawls found."""
    logs = defaultdict(list)
    for batch in catalogue.read(home.lake):
        logs[batch.manifest.site] += replies.rows(home.lake, batch.manifest, "fetches")
    for log in logs.values():
        turned = {
            url for f in log if f["outcome"] == "listing" for url in (f["detail"] or "").split()
        }
        leads = {f["referrer"] for f in log if f["outcome"] in ("product", "listing")}
        outcomes = {f["url"]: f["outcome"] for f in log if not f["url"].endswith("/robots.txt")}
        labels = [
            (url, label(url, outcome, turned=url in turned, leads=url in leads))
            for url, outcome in outcomes.items()
        ]
        yield [example for example in labels if example[1] != "untagged"]


def halves(examples: Examples) -> list[Split]:
    """Each half tests a classifier that was trained on the other."""
    return [(examples[::2], examples[1::2]), (examples[1::2], examples[::2])]


def rows() -> Iterator[Row]:
    yield from url_types()
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder)).make()
        with opened_shops(home) as shops:
            for shop in shops:
                crawl(home, shop.site)
        yield from report("The demo's shops", [t for site in crawled(home) for t in halves(site)])
    for path in sys.argv[1:]:
        yield from report(path, [t for site in crawled(Home(Path(path))) for t in halves(site)])


if __name__ == "__main__":
    print_table(rows())
