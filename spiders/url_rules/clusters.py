"""A crawl's pages, clustered by content. Where in doubt, pages are different."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from w3lib.encoding import html_to_unicode

from lake import replies, urls
from lake.batches import Manifest
from lake.offer import OFFER_FIELDS, Offer
from lake.storage import Lake
from spiders.url_rules import content
from spiders.url_rules.content import Sketch
from spiders.url_rules.selection import Page

MIN_JACCARD = 0.6
"""Low, as it only parts pages whose offers, heading and chosen options already agree."""
_SILENT = (None, 304)


@dataclass
class _Shown:
    """The offers at an address, as digests, since a crawl may have many."""

    subject: str = ""
    terms: str = ""
    cards: dict[str, str | None] = field(default_factory=dict)
    """Each card's link and name."""


def pages(lake: Lake, crawl: Manifest) -> list[Page]:
    """Each address that was answered. One that redirects shows what its target does."""
    answered = (row for row in replies.rows(lake, crawl, "fetches") if row["status"] not in _SILENT)
    fetches = {row["url"]: row for row in answered}
    shown = _shown(lake, crawl)
    twins = defaultdict(set)
    for address, page in shown.items():
        if address in fetches:
            twins[page.subject, page.terms, bool(fetches[address]["detail"])].add(address)
    clusters = _cluster(lake, crawl, [group for group in twins.values() if len(group) > 1])
    _part_neighbours(clusters, shown)
    card_names = {link: name for page in shown.values() for link, name in page.cards.items()}

    def describe(address: str, fetch: Mapping[str, Any]) -> Page | None:
        at = fetch["fetched_at"].timestamp()
        if (url := fetch["url"]) in shown:
            return Page(address, clusters.get(url, url), shown[url].subject, at)
        if fetch["outcome"] == "other":
            # Pages that a script fills are all alike, but their cards are not.
            return Page(address, content.digest((fetch["detail"] or url, card_names.get(url))))
        return Page(address, url, None) if fetch["outcome"] == "gone" else None

    ends = {
        address: fetches.get(fetch["detail"]) if fetch["outcome"] == "redirect" else fetch
        for address, fetch in fetches.items()
    }
    return list(filter(None, (describe(address, end) for address, end in ends.items() if end)))


def _shown(lake: Lake, crawl: Manifest) -> dict[str, _Shown]:
    shown: dict[str, _Shown] = defaultdict(_Shown)
    reply_ids: dict[str, str] = {}
    for row in replies.rows(lake, crawl, "observations"):
        if reply_ids.get(row["source"]) != row["reply_id"]:  # An address's last reply holds.
            reply_ids[row["source"]], shown[row["source"]] = row["reply_id"], _Shown()
        page, offers = shown[row["source"]], [Offer(**{name: row[name] for name in OFFER_FIELDS})]
        picture = (row["image_url"] or "").partition("?")[0].rpartition("/")[2]
        if row["kind"] == "card":
            picture, page.cards[urls.normalise(row["url"] or "") or ""] = "", row["name"]
        page.subject = content.digest(
            (page.subject, content.subject(offers), row["item_id"], picture)
        )
        page.terms = content.digest((page.terms, content.terms(offers)))
    return dict(shown)


def _cluster(lake: Lake, crawl: Manifest, twins: list[set[str]]) -> dict[str, str]:
    """Name each address's cluster. Only pages whose offers agree with another's are parsed."""
    group_of = {address: group for group in twins for address in group}
    sketches = {}
    for reply in replies.rows(lake, crawl, "replies") if twins else ():
        if (address := reply["url"]) in group_of:
            html = html_to_unicode(reply["content_type"], reply["body"])[1]
            sketches[address] = content.sketch(html, address, group_of[address])
    return {
        address: cluster
        for group in twins
        for address, cluster in _alike({a: sketches[a] for a in sorted(group) if a in sketches})
    }


def _alike(sketches: Mapping[str, Sketch]) -> Iterator[tuple[str, str]]:
    variants = _variants(sketches)
    leaders: dict[object, list[str]] = defaultdict(list)
    for address, sketch in sketches.items():
        rivals = leaders[sketch.chosen, variants.get(address)]
        near = (rival for rival in rivals if sketch.jaccard(sketches[rival]) >= MIN_JACCARD)
        if (leader := next(near, address)) == address:
            rivals.append(address)
        yield address, leader


def _variants(sketches: Mapping[str, Sketch]) -> dict[str, frozenset[str]]:
    """The choice that each address names, if the page offers it or only that page says it."""
    endings = {address: content.endings(address) for address in sketches}
    everywhere = set(next(iter(endings.values()), ())).intersection(*endings.values())
    offered = {word for sketch in sketches.values() for word in sketch.offered}
    always_said = {w for s in sketches.values() for w in s.said}.intersection(
        *(sketch.said for sketch in sketches.values())
    )
    named = {
        address: frozenset(endings[address] & (offered | (sketch.said - always_said)) - everywhere)
        for address, sketch in sketches.items()
    }
    return named if len(set(named.values()) - {frozenset()}) > 1 else {}


def _part_neighbours(clusters: dict[str, str], shown: Mapping[str, _Shown]) -> None:
    """Addresses that one listing shows under two names are variants, whatever their pages say."""
    doubtful = set()
    for listing in shown.values():
        names: dict[str, str | None] = {}
        for link, name in listing.cards.items():
            if link in clusters and names.setdefault(clusters[link], name) != name:
                doubtful.add(clusters[link])
    for address in [address for address, cluster in clusters.items() if cluster in doubtful]:
        del clusters[address]
