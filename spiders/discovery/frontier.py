"""What a run knows of the web, and what it asks for next. It sends no request itself."""

from collections.abc import Iterable
from functools import partial

from pricelake.core import urls
from pricelake.spiders.discovery.candidate import Candidate, Hub
from pricelake.spiders.discovery.link_ranks import TO_FORMS, TO_SITES, LinkRanker, Step
from pricelake.spiders.discovery.options import DiscoveryOptions
from pricelake.spiders.discovery.pages import Link, PageText, is_shunned
from pricelake.spiders.discovery.topic import Topic, as_written, strength
from pricelake.spiders.forms import SearchForm
from pricelake.spiders.urls.classes import label

MAX_SITES = 10_000
REPEATS = ("product", "page_flip")
SEARCH_RESULT = 0.6
"""The chance that a search's result is on the topic, until some have been read."""


class DiscoveryFrontier:
    def __init__(
        self, options: DiscoveryOptions, earlier: Iterable[PageText], tracked: set[str]
    ) -> None:
        """`earlier` is what has been crawled before. `tracked` sites need no discovering."""
        self.options = options
        self.topic = Topic(options.topic)
        self.sites: dict[str, Candidate] = {}
        self.out_of_bounds: set[str] = set()
        self._tracked = tracked
        self._corpus = list(earlier)
        self._to_forms, self._to_sites = LinkRanker(TO_FORMS), LinkRanker(TO_SITES)
        self._pages_read = self._next_review = 0
        for url in options.seeds:
            host = urls.site_of(url)
            seed = self.sites.setdefault(host, Candidate(host, url, is_seed=True))
            seed.tree.add(Step(Link(url)))
        self._add_earlier(self._corpus)

    def next_step(self, site: Candidate) -> Step:
        site.visits += 1
        site.fruitless += 1
        return site.tree.take(partial(self._promise, site))

    def read(self, site: Candidate, step: Step, page: PageText, forms: list[SearchForm]) -> None:
        site.pages[page.url] = page
        site.url_patterns.learn(page.url, label(page.url, page.kind))
        self._corpus.append(page)
        self.topic.add(site.host, page.terms)
        site.judge(self.topic)
        had_form, known = bool(site.forms), len(self.sites)
        is_new_form = site.add_forms(forms, page.url)
        self._follow(page)
        if is_new_form or len(self.sites) > known:
            site.fruitless = 0
        # A footer's links count once. A list of known sites is worth finding on the next site too.
        linked = {urls.site_of(link.url) for link in page.links} - site.linked
        site.linked |= linked
        if step.before:
            self._to_sites.learn(step, paid=len(self.sites) > known or len(linked) > 1)
            if is_new_form or not had_form:
                self._to_forms.learn(step, paid=is_new_form)
        for link in page.own_links:
            if not is_shunned(link.url):
                site.tree.add(Step(link, step))
        site.best_link = site.tree.best(partial(self._promise, site))
        self._pages_read += 1
        if self._pages_read >= self._next_review:
            self.review()

    def moved(self, site: Candidate, source: str, target: str) -> None:
        """A redirect to another site is a link. If a seed has moved there, it is a strong one."""
        prior = 1 if site.is_seed and not site.pages else strength(site.content) / 2
        self._lead(Hub(site.host, prior), source, Link(target))

    def add_results(self, results: Iterable[Link]) -> None:
        hub = Hub("", SEARCH_RESULT)
        for link in results:
            self._lead(hub, None, link)

    def review(self) -> None:
        """Widen the topic by the corpus as it now is, and judge every site again."""
        self.topic.widen()
        for site in self.sites.values():
            site.judge(self.topic)
        self._next_review = self._pages_read * 5 // 4 + 1

    def associated_words(self) -> list[str]:
        """What has widened the topic, as the pages write it."""
        texts = (f"{page.title} {page.text}" for page in self._corpus)
        return as_written(self.topic.associates, texts)

    def _promise(self, site: Candidate, step: Step) -> float:
        """The forms that a link may bring: its own, or those of the sites that its page names."""
        forms, sites = self._to_forms.chance(step), self._to_sites.chance(step)
        # One more product, or page of a listing, has the same frame as the last.
        novelty = 0.25 if site.url_patterns.classify(step.link.url) in REPEATS else 1
        if not site.is_relevant:
            on_topic = strength(self.topic.similarity(step.link.terms))
            return novelty * (forms / 2 + sites + on_topic / 4)
        return novelty * (forms / (20 if site.forms else 1) + sites / 3)

    def _add_earlier(self, pages: list[PageText]) -> None:
        for page in pages:
            self.topic.add(page.site, page.terms)
        self.topic.widen()
        for page in pages:
            if self.options.may_follow(page.url, page.url) and (site := self._site(page.url)):
                site.earlier.append(page)
        for page in pages:
            self._follow(page)
        self.review()

    def _follow(self, page: PageText) -> None:
        hub = Hub(page.site, 0.05 + strength(self.topic.similarity(page.terms)) / 2)
        for link in page.links:
            self._lead(hub, page.url, link)

    def _lead(self, hub: Hub, source: str | None, link: Link) -> None:
        if not self.options.may_follow(source, link.url):
            self.out_of_bounds.add(urls.site_of(link.url))
        elif site := self._site(link.url):
            site.cite(hub, link, self.topic)
            # A seed may be private under any name, so no other site chooses its pages.
            if not (site.is_seed or is_shunned(link.url)):
                site.tree.add(Step(link, Step(Link(site.url))))

    def _site(self, url: str) -> Candidate | None:
        host = urls.site_of(url)
        if host not in self.sites and len(self.sites) < MAX_SITES:
            home_page = urls.absolute("/", url) or url
            self.sites[host] = Candidate(host, home_page, closed=host in self._tracked)
            self.sites[host].tree.add(Step(Link(home_page)))
        return self.sites.get(host)
