"""A crawl's pages, clustered by content. Where in doubt, pages are different."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from w3lib.encoding import html_to_unicode

from pricelake.core import urls
from pricelake.core.offer import DOUBTFUL_PRICE, OFFER_FIELDS, Offer
from pricelake.core.url_rules import Rule, page_key
from pricelake.lake import replies
from pricelake.lake.batches import Manifest
from pricelake.lake.storage import Lake
from pricelake.spiders.urls.rules import content
from pricelake.spiders.urls.rules.content import Sketch
from pricelake.spiders.urls.rules.selection import CrawledPage

MAX_TWINS = 500
"""If more URLs than this show the same offers, only this many are compared."""


@dataclass
class _Shown:
    """The offers at a URL, as digests, since a crawl may have many."""

    subject: str = ""
    terms: str = ""
    is_doubtful: bool = False
    cards: dict[str, str | None] = field(default_factory=dict)
    """Each card's link and name."""


def pages(lake: Lake, crawl: Manifest) -> list[CrawledPage]:
    """Each URL that was answered. One that redirects shows what its target does."""
    fetches = {row["url"]: row for row in replies.rows(lake, crawl, "fetches") if row["status"]}
    shown = {url: page for url, page in _shown(lake, crawl).items() if url in fetches}
    clusters = _cluster(lake, [crawl], shown)
    card_names = {link: name for page in shown.values() for link, name in page.cards.items()}

    def describe(url: str, fetch: Mapping[str, Any]) -> CrawledPage | None:
        end, at = fetch["url"], fetch["fetched_at"].timestamp()
        if end in clusters:
            return CrawledPage(url, clusters[end], shown[end].subject, at)
        if end in shown:
            return None
        if fetch["outcome"] == "other":
            # Pages that a script fills are all alike, but their cards are not.
            seen = fetch["detail"] or end, card_names.get(end)
            return CrawledPage(url, content.digest(seen))
        return CrawledPage(url, end, None) if fetch["outcome"] == "gone" else None

    ends = {
        url: fetches.get(fetch["detail"]) if fetch["outcome"] == "redirect" else fetch
        for url, fetch in fetches.items()
    }
    return list(filter(None, (describe(url, end) for url, end in ends.items() if end)))


def forerunners(
    lake: Lake,
    earlier: Manifest,
    crawl: Manifest,
    now: Sequence[CrawledPage],
    rules: Sequence[Rule],
) -> list[CrawledPage]:
    """The other URLs that a crawl's pages had in an earlier one.

    A session that lasts for a whole crawl gives no duplicates within it.
    """
    keys = {page_key(rules, page.url) for page in now}
    then = _shown(lake, earlier)
    before = {url: page for url, page in then.items() if page_key(rules, url) not in keys}
    subjects = {page.subject for page in before.values()}
    current = {page.url: page for page in now if page.subject in subjects}
    if not current:
        return []
    since = {url: page for url, page in _shown(lake, crawl).items() if url in current}
    clusters = _cluster(lake, [earlier, crawl], since | before)
    heirs = {clusters[url]: current[url] for url in since if url in clusters}
    former = [url for url, cluster in clusters.items() if url in before and cluster in heirs]
    return [replace(heirs[clusters[url]], url=url) for url in former]


def _shown(lake: Lake, crawl: Manifest) -> dict[str, _Shown]:
    shown: dict[str, _Shown] = defaultdict(_Shown)
    reply_ids: dict[str, str] = {}
    for row in replies.rows(lake, crawl, "observations"):
        if reply_ids.get(row["source"]) != row["reply_id"]:  # A URL's last reply holds.
            reply_ids[row["source"]], shown[row["source"]] = row["reply_id"], _Shown()
        page, offers = shown[row["source"]], [Offer(**{name: row[name] for name in OFFER_FIELDS})]
        picture = (row["image_url"] or "").partition("?")[0].rpartition("/")[2]
        if row["kind"] == "card":
            picture, page.cards[urls.normalise(row["url"] or "") or ""] = "", row["name"]
        subject = page.subject, content.subject(offers), row["item_id"], picture
        page.subject = content.digest(subject)
        page.terms = content.digest((page.terms, content.terms(offers)))
        page.is_doubtful |= row["fault"] == DOUBTFUL_PRICE
    return dict(shown)


def _cluster(lake: Lake, crawls: Sequence[Manifest], shown: Mapping[str, _Shown]) -> dict[str, str]:
    """Name each URL's cluster. Only pages whose offers agree with another's are parsed."""
    groups: dict[object, set[str]] = defaultdict(set)
    subjects = Counter(page.subject for page in shown.values())
    for url, page in shown.items():
        # A withheld price does not show whether two pages of one thing are the same.
        if page.is_doubtful and subjects[page.subject] > 1:
            continue
        if len(group := groups[page.subject, page.terms]) < MAX_TWINS:
            group.add(url)
    twins = {a: group for group in groups.values() if len(group) > 1 for a in group}
    sketches = {}
    for crawl in crawls if twins else ():
        for reply in replies.rows(lake, crawl, "replies"):
            if (url := reply["url"]) in twins:
                html = html_to_unicode(reply["content_type"], reply["body"])[1]
                sketches[url] = content.sketch(html, url, twins[url])
    clusters = {a: a for group in groups.values() if len(group) == 1 for a in group}
    for group in groups.values():
        clusters.update(_alike({a: sketches[a] for a in sorted(group) if a in sketches}))
    doubtful = set(_shown_as_several(clusters, shown))
    return {url: url if name in doubtful else name for url, name in clusters.items()}


def _alike(sketches: Mapping[str, Sketch]) -> Iterator[tuple[str, str]]:
    variants = _variants(sketches)
    leaders: dict[object, list[str]] = defaultdict(list)
    for url, sketch in sketches.items():
        rivals = leaders[sketch.chosen, variants.get(url)]
        near = (rival for rival in rivals if sketch.resembles(sketches[rival]))
        if (leader := next(near, url)) == url:
            rivals.append(url)
        yield url, leader


def _variants(sketches: Mapping[str, Sketch]) -> dict[str, frozenset[str]]:
    """The choice that each URL names, if the page offers it or only that page says it."""
    endings = {url: {*content.endings(url)} for url in sketches}
    for target, label in {label for sketch in sketches.values() for label in sketch.labels}:
        endings.get(target, set()).add(label)
    everywhere = set(next(iter(endings.values()), ())).intersection(*endings.values())
    offered = {word for sketch in sketches.values() for word in sketch.offered}
    said = [sketch.said for sketch in sketches.values()]
    always_said = set.intersection(*said) if said else set()
    named = {
        url: frozenset(endings[url] & (offered | (sketch.said - always_said)) - everywhere)
        for url, sketch in sketches.items()
    }
    return named if len(set(named.values()) - {frozenset()}) > 1 else {}


def _shown_as_several(clusters: Mapping[str, str], shown: Mapping[str, _Shown]) -> Iterator[str]:
    """What one listing shows under two names are variants, whatever their pages say."""
    for listing in shown.values():
        names: dict[str, str | None] = {}
        for link, name in listing.cards.items():
            if link in clusters and names.setdefault(clusters[link], name) != name:
                yield clusters[link]
