"""Which proposed rules to keep, and which rules in force have gone wrong."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pricelake.core.url_rules import HOLE, Rule, joining, page_key
from pricelake.lake.url_rules import Entry
from pricelake.spiders.urls.rules.proposals import Proposal, propose, vocabulary

FOLDS = 3
MIN_PROPOSERS = 2
SAMPLE = 200
"""Clusters that propose and rank rules. Every page has a veto."""
MAX_TRIED = 60
MAX_RULES = 50
LONG_APART = 600
"""Seconds, after which a page's price or stock may well have changed."""
MAX_EXCUSED = 0.05
_TOKEN = re.compile(r"[?&]([^=&]+)=(?=[\w-]*\d)[\w-]{8}")


@dataclass(frozen=True, slots=True)
class CrawledPage:
    """What was found at a URL."""

    url: str
    cluster: str
    """Equal for duplicates."""
    subject: str | None = ""
    """What it is about, price and stock aside. Empty if unknown, and None if it is gone."""
    at: float = 0

    def may_have_been(self, other: "CrawledPage") -> bool:
        """Whether time, or a broken link, could explain that the two differ."""
        if self.subject is None or other.subject is None:
            return True
        alike = bool(self.subject) and self.subject == other.subject
        return alike and abs(self.at - other.at) > LONG_APART


Pair = tuple[CrawledPage, CrawledPage]
Keyed = Mapping[str, Sequence[CrawledPage]]


def learn(
    pages: Sequence[CrawledPage], in_force: Sequence[Rule] = (), banned: Collection[Rule] = ()
) -> list[Entry]:
    """New rules, to follow those in force. Each fold of the clusters is held out in turn."""
    keyed = _by_key(pages, in_force)
    known, learned = {*in_force}, []
    for fold in range(FOLDS):
        while len(known) < MAX_RULES and (found := _best(keyed, fold, known, banned)):
            learned += found
            rules = [entry.rule for entry in found]
            known.update(rules)
            merged: dict[str, list[CrawledPage]] = defaultdict(list)
            for key, group in keyed.items():
                merged[page_key(rules, key)] += group
            keyed = merged
    return learned


def review(
    pages: Sequence[CrawledPage], in_force: Sequence[Rule], pinned: Collection[Rule]
) -> list[Entry]:
    """What a crawl says of the rules in force. Of one that it did not test, it says nothing."""
    right, wrong = defaultdict(list), []
    for group in _by_key(pages, in_force).values():
        for page in group[1:]:
            rules = joining(in_force, group[0].url, page.url)
            if page.cluster != group[0].cluster:
                wrong.append((rules, (group[0], page)))
                continue
            for rule in rules:
                right[rule].append((group[0], page))
    # A rule is not blamed for a pair that another's retirement parts.
    retired: dict[Rule, Pair] = {}
    for rules, pair in sorted(wrong, key=lambda each: len(each[0])):
        if not pair[0].may_have_been(pair[1]) and retired.keys().isdisjoint(rules):
            retired |= {rule: pair for rule in rules if rule not in pinned}
    return [Entry(rule, "retired", example=_urls(pair)) for rule, pair in retired.items()] + [
        Entry(rule, "checked", pages=len(_clusters(pairs)), example=_urls(pairs[0]))
        for rule, pairs in right.items()
        if rule not in retired
    ]


def _by_key(pages: Iterable[CrawledPage], rules: Sequence[Rule]) -> Keyed:
    keyed = defaultdict(list)
    for page in pages:
        keyed[page_key(rules, page.url)].append(page)
    return keyed


def _best(keyed: Keyed, fold: int, known: set[Rule], banned: Collection[Rule]) -> list[Entry]:
    """The proposal that removes the most duplicates, with the fewest and narrowest rules."""
    clusters = defaultdict(list)
    for key, group in sorted(keyed.items()):
        clusters[group[0].cluster].append(key)
    counts = Counter(word for keys in clusters.values() for word in vocabulary(keys))
    doubled = [cluster for cluster, keys in clusters.items() if len(keys) > 1]
    training = [cluster for n, cluster in enumerate(doubled) if n % FOLDS != fold]
    held_out = set(doubled) - set(training)
    proposed = (propose(clusters[cluster], counts) for cluster in _sample(training))
    trial = {key: keyed[key] for cluster in _sample(doubled) for key in clusters[cluster]}
    gains = {proposal: len(_joins(proposal, trial)) for proposal in _recurring(proposed, known)}

    # A session is noise on every page, also on kinds that this crawl met only once.
    tokens = {Rule("drop", "", name) for key in trial for name in _TOKEN.findall(key)}

    def merit(proposal: Proposal) -> tuple[object, ...]:
        wide = len(tokens.intersection(proposal))
        return gains[proposal], -len(proposal), wide, _narrowness(proposal)

    for proposal in sorted(filter(gains.get, gains), key=merit, reverse=True):
        rules = _without_idle(proposal, trial)
        if any(_revives(rule, ban, keyed) for rule in rules for ban in banned):
            continue
        right = _joins(rules, keyed)
        if len(joined := _clusters(right)) > MIN_PROPOSERS and joined & held_out:
            evidence = len(joined), len(joined & held_out), _urls(right[0])
            return [Entry(rule, "learned", None, *evidence) for rule in rules]
    return []


def _sample(clusters: list[str]) -> list[str]:
    return clusters[:: len(clusters) // SAMPLE + 1]


def _without_idle(proposal: Proposal, keyed: Keyed) -> Proposal:
    gain = len(_joins(proposal, keyed))
    for idle in reversed(proposal):
        rest = tuple(rule for rule in proposal if rule != idle)
        proposal = rest if len(_joins(rest, keyed)) >= gain else proposal
    return proposal


def _recurring(proposed: Iterable[set[Proposal]], known: set[Rule]) -> Iterator[Proposal]:
    """Those that most pages propose. Of the readings that the same pages give, a few will do."""
    proposers = defaultdict(set)
    for n, proposals in enumerate(proposed):
        for proposal in proposals:
            proposers[tuple(rule for rule in proposal if rule not in known)].add(n)
    readings = defaultdict(list)
    for proposal, pages in proposers.items():
        if proposal and len(pages) >= MIN_PROPOSERS:
            readings[frozenset(pages)].append(proposal)
    for same in sorted(readings, key=lambda pages: (-len(pages), sorted(pages)))[:MAX_TRIED]:
        kinds = defaultdict(list)
        for proposal in sorted(readings[same], key=_narrowness):
            kinds[tuple((rule.action, rule.parameter) for rule in proposal)].append(proposal)
        for kind in kinds.values():
            yield from dict.fromkeys([kind[-1], kind[0]])


def _narrowness(proposal: Proposal) -> tuple[int, str]:
    text = " ".join(rule.path + rule.parameter for rule in proposal)
    exact_holes = 2 * text.count("{number}") + text.count("{code}") - text.count("{path}")
    return len(HOLE.sub("", text)) + exact_holes, repr(proposal)


def _joins(proposal: Proposal, keyed: Keyed) -> list[Pair]:
    """The duplicates that it joins. None at all if it also joins pages that differ."""
    firsts: dict[str, CrawledPage] = {}
    right, excused = [], 0
    for key, (page, *_) in keyed.items():
        first = firsts.setdefault(page_key(proposal, key), page)
        if first.cluster != page.cluster:
            if not first.may_have_been(page):
                return []
            excused += (first.subject, page.subject) != (None, None)
        elif first is not page and page.subject is not None:
            right.append((first, page))
        if first.subject is None:  # A dead URL must not excuse two live ones that differ.
            firsts[page_key(proposal, key)] = page
    return right if excused <= MAX_EXCUSED * len(right) else []


def _revives(rule: Rule, ban: Rule, keys: Iterable[str]) -> bool:
    """Whether it would do a banned rule's work in other words."""
    names = {each.parameter.partition("=")[0] for each in (rule, ban)}
    actions = {each.action.replace("sort", "rewrite") for each in (rule, ban)}
    alike = len(names) == len(actions) == 1
    return alike and any(rule.apply(key) != key != ban.apply(key) for key in keys)


def _clusters(pairs: Iterable[Pair]) -> set[str]:
    return {page.cluster for page, _ in pairs}


def _urls(pair: Pair) -> list[str]:
    return [page.url for page in pair]
