"""Precision, recall and F of the URL classifiers: `python -m benchmarks.url_classes [HOME...]`.

It crawls the demo's shops. Each HOME adds the sites that have been crawled there.
"""

import gzip
import json
import sys
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks import DATA
from lake import batches, replies
from lake.home import Home
from pricelake.demo.sites import opened_shops
from spiders.crawl import crawl
from spiders.url_classes import Bayes, Patterns, UrlClass, UrlClasses, label

PAGE_TYPES: dict[str, UrlClass] = {"product": "product", "collection": "index"}

Examples = list[tuple[str, UrlClass]]
Trial = tuple[Examples, Examples]
"""What a classifier is taught, and what it is then asked."""


def report(title: str, trials: list[Trial]) -> None:
    taught, asked = (sum(len(trial[n]) for trial in trials) for n in (0, 1))
    print(f"\n{title}: {taught} URLs taught, {asked} others asked")
    for name, make in (("patterns", Patterns), ("Naive Bayes", Bayes), ("both", UrlClasses)):
        answers = []
        for lessons, questions in trials:
            classifier = make()
            for url, url_class in lessons:
                classifier.learn(url, url_class)
            answers += [(truth, classifier.classify(url)) for url, truth in questions]
        untagged = sum(answer == "untagged" for _, answer in answers)
        print(f"  {name}, {untagged / len(answers):.0%} untagged")
        for each in sorted({truth for truth, _ in answers}):
            right = answers.count((each, each))
            wanted, given = (sum(pair[n] == each for pair in answers) for n in (0, 1))
            print(
                f"    {each:10}{wanted:4} URLs  precision {right / max(given, 1):.2f}"
                f"  recall {right / wanted:.2f}  F {2 * right / (given + wanted):.2f}"
            )


def url_types() -> None:
    with gzip.open(DATA / "crawl/url_types.jsonl.gz") as lines:
        rows = [row for row in map(json.loads, lines) if not row["duplicate"]]
    sites: dict[str, Examples] = defaultdict(list)
    for row in rows:
        sites[row["site"]].append((row["url"], PAGE_TYPES.get(row["page_type"], "other")))
    pooled: Trial = [], []
    for site, examples in sites.items():
        pooled[zlib.crc32(site.encode()) % 3 == 0].extend(examples)
    report("url_types, a third of the sites held out", [pooled])
    alone = [(own[:n] + own[n + 1 :], [own[n]]) for own in sites.values() for n in range(len(own))]
    report("url_types, each URL from its own site's others", alone)


def crawled(home: Home) -> Iterator[Examples]:
    """Each site's pages, once each, labelled by what its crawls found."""
    logs = defaultdict(list)
    for batch in batches.catalogue(home.lake):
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


def halves(examples: Examples) -> list[Trial]:
    """Each half is asked of a classifier that was taught the other."""
    return [(examples[::2], examples[1::2]), (examples[1::2], examples[::2])]


def main() -> None:
    url_types()
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder)).make()
        with opened_shops(home) as shops:
            for shop in shops:
                crawl(home, shop.site)
        report("The demo's shops", [trial for site in crawled(home) for trial in halves(site)])
    for path in sys.argv[1:]:
        report(path, [trial for site in crawled(Home(Path(path))) for trial in halves(site)])


if __name__ == "__main__":
    main()
