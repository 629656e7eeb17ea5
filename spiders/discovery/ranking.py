"""A run's results: its sites ranked by content, links, use and change, and its harvest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import pairwise
from statistics import fmean

from pricelake.lake.discoveries import Row
from pricelake.spiders.discovery.candidate import Candidate
from pricelake.spiders.discovery.frontier import DiscoveryFrontier
from pricelake.spiders.discovery.pages import PageText
from pricelake.spiders.discovery.topic import RELEVANT, Topic, cosine, strength, terms

WEIGHTS = {"searchable": 0.2, "links": 0.1, "usage": 0.1, "change_rate": 0.1}
"""The shares of its content's score that a site has to earn. It keeps the rest."""
MAX_POINTS = 100


def candidates(
    frontier: DiscoveryFrontier, earlier: Iterable[PageText], wishes: Sequence[str]
) -> list[Row]:
    """The sites that were read, the best first. `wishes` are what users watch and search for."""
    wanted = frontier.topic.vector(Counter(term for wish in wishes for term in terms(wish)))
    history = defaultdict(list)
    for page in sorted(earlier, key=lambda page: page.fetched_at):
        history[page.url].append(page.text)
    ranked = []
    for site in (site for site in frontier.sites.values() if site.pages):
        pages = list(site.pages.values())
        changes = [a != b for page in pages for a, b in pairwise([*history[page.url], page.text])]
        signs = {
            "links": _links(site, frontier),
            "usage": strength(max(cosine(frontier.topic.vector(p.terms), wanted) for p in pages)),
            "change_rate": fmean(changes) if changes else None,
        }
        earned = signs | {"searchable": bool(site.forms)}
        share = 1 - sum(weight * (1 - (earned[sign] or 0)) for sign, weight in WEIGHTS.items())
        ranked.append(
            {
                "host": site.host,
                "url": site.url,
                "title": pages[0].title or None,
                "score": round(strength(site.content) * share, 4),
                "content": strength(site.content),
                **signs,
                "relevant": site.is_relevant,
                "pages": len(pages),
                "search_forms": [asdict(f) | {"page_url": url} for f, url in site.forms.items()],
            }
        )
    return sorted(ranked, key=lambda row: (-row["score"], not row["search_forms"], row["host"]))


def progress(
    topic: Topic, timeline: Sequence[tuple[int, Candidate, PageText]], spent: int
) -> list[Row]:
    """Running totals by the number of requests, as the topic finally judges the pages."""
    totals = dict.fromkeys(("pages", "relevant_pages", "relevant_forms"), 0)
    points = {}
    for requests, site, page in timeline:
        totals["pages"] += 1
        totals["relevant_pages"] += topic.similarity(page.terms) >= RELEVANT
        totals["relevant_forms"] += site.is_relevant * [*site.forms.values()].count(page.url)
        points[requests * MAX_POINTS // spent] = totals | {"requests": requests}
    points[MAX_POINTS] = totals | {"requests": spent}
    return list(points.values())


def _links(site: Candidate, frontier: DiscoveryFrontier) -> float:
    """Each other site that links to it counts as much as it is on the topic."""
    sources = {hub.site for hub in site.citations} & frontier.sites.keys()
    votes = sum(strength(frontier.sites[host].content) for host in sources)
    return votes / (votes + 1)
