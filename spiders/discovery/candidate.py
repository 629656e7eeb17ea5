"""A site that discovery has heard of, and what one more request to it is worth."""

from dataclasses import dataclass, field
from heapq import nlargest
from statistics import fmean

from pricelake.core import urls
from pricelake.spiders.discovery.link_ranks import USUAL_CHANCE, LinkTree
from pricelake.spiders.discovery.pages import Link, PageText
from pricelake.spiders.discovery.topic import RELEVANT, Topic, strength
from pricelake.spiders.forms import SearchForm
from pricelake.spiders.urls.classes import Patterns

MAX_PAGES = 60
MAX_FORMS = 10
MAX_CITATIONS = 20
WORDY = 5
"""So many words around a link say what its site is about."""
PAGES_OFF_TOPIC = 3
PATIENCE = 12
"""How many pages in a row may show no new form and no new site, once a form is found."""
LINK_WEIGHT = 20
"""A link's promise against a new site's, which costs a robots.txt and may then need searching."""


@dataclass(eq=False)
class Hub:
    """A page that links to other sites. The more of them are good, the likelier the rest are."""

    site: str
    prior: float
    judged: int = 0
    good: int = 0

    @property
    def quality(self) -> float:
        return (self.good + 2 * self.prior) / (self.judged + 2)


@dataclass(eq=False)
class Candidate:
    host: str
    url: str
    is_seed: bool = False
    tree: LinkTree = field(default_factory=LinkTree)
    citations: dict[Hub, Link] = field(default_factory=dict)
    pages: dict[str, PageText] = field(default_factory=dict)
    """Those read in this run."""
    earlier: list[PageText] = field(default_factory=list)
    forms: dict[SearchForm, str] = field(default_factory=dict)
    """Each with the page that first showed it."""
    url_patterns: Patterns = field(default_factory=Patterns)
    content: float = 0
    described: float = 0
    """How near to the topic the words of the links to it are."""
    linked: set[str] = field(default_factory=set)
    """The sites that its pages link to."""
    best_link: float = USUAL_CHANCE
    visits: int = 0
    fruitless: int = 0
    walls: int = 0
    closed: bool = False
    _counted_as: bool | None = None

    @property
    def is_relevant(self) -> bool:
        return self.content >= RELEVANT

    def cite(self, hub: Hub, link: Link, topic: Topic) -> None:
        if hub not in self.citations and len(self.citations) < MAX_CITATIONS:
            self._count(-1)
            self.citations[hub] = link
            self._count(+1)
            self.described = max(self.described, topic.similarity(link.terms))

    def judge(self, topic: Topic) -> None:
        """By its best pages, as one department of a large shop may be all that matters."""
        labels = (link.terms for link in self.citations.values())
        self.described = max(map(topic.similarity, labels), default=0)
        if pages := list(self.pages.values()) or self.earlier:
            self.content = fmean(nlargest(3, (topic.similarity(page.terms) for page in pages)))
        if pages or self.is_seed:
            self._count(-1)
            self._counted_as = self.is_relevant or not pages
            self._count(+1)

    def add_forms(self, forms: list[SearchForm], url: str) -> bool:
        """Whether any is new. A form with no action is the same on every page that it posts to."""
        before = len(self.forms)
        for form in forms:
            is_known = any(
                form.method == other.method
                and (
                    urls.normalise(form.action) == urls.normalise(other.action)
                    or (form.field == other.field and (form.action, other.action) == (url, page))
                )
                for other, page in self.forms.items()
            )
            if not is_known and len(self.forms) < MAX_FORMS:
                self.forms[form] = url
        return len(self.forms) > before

    @property
    def worth(self) -> float:
        """Up to 1: how likely its next page is to lead to a form on the topic. 0: done."""
        if self.closed or not self.tree or self.visits >= MAX_PAGES:
            return 0
        if not self.visits:
            return 1 if self.is_seed else self._promise()
        if self.forms and self.fruitless >= PATIENCE:
            return 0
        if not (self.is_relevant or self.is_seed):
            # A second look, for a home page that says little, once nothing better is left.
            return 0 if self.visits >= PAGES_OFF_TOPIC else 0.01 + strength(self.content) ** 2 / 4
        interest = max(strength(self.content), 0.5 * self.is_seed)
        # Once it has shown a form, what is left to find there is links to other sites.
        fatigue = 1 + self.fruitless / (1 if self.forms else 30)
        return min(1, LINK_WEIGHT * interest * self.best_link / fatigue)

    def _promise(self) -> float:
        if self.earlier:
            return 0.01 + strength(self.content) / 2
        # Several pages of one site are one voice.
        voices: dict[str, float] = {}
        for hub in self.citations:
            voices[hub.site] = max(hub.quality, voices.get(hub.site, 0))
        doubt = 1 - 0.9 * strength(self.described)
        for quality in voices.values():
            doubt *= 1 - quality / 2
        is_described = any(len(link.terms) >= WORDY for link in self.citations.values())
        is_about_else = is_described and self.described < RELEVANT
        return max(0.02, (1 - doubt) / (3 if is_about_else else 1))

    def _count(self, times: int) -> None:
        """Enter its verdict with the pages that link to it, or take it back: the reverse search."""
        if self._counted_as is not None:
            for hub in self.citations:
                hub.judged += times
                hub.good += times * self._counted_as
