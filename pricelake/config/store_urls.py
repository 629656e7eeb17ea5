"""Which URLs are a store's own. A shop's pages link to all its stores, and so do its sitemaps."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product, starmap
from urllib.parse import parse_qs, parse_qsl, urlsplit

from pricelake.config.stores import Keys, keys_of, own_keys
from pricelake.core import urls

_SENT = ("headers", "cookies", "spider_args", "secrets")
_CODE = ("flow", "functions", "login", "spider")


@dataclass(frozen=True)
class StoreUrls:
    elsewhere: tuple[re.Pattern[str], ...] = ()
    """The pages that show, or may show, another store's prices."""
    parameters: frozenset[str] = frozenset()
    """The names of those that choose the store."""
    entrances: tuple[str, ...] = ()
    """Its own start URLs, if they are all that sets it apart."""

    def is_elsewhere(self, url: str) -> bool:
        return any(pattern.search(url) for pattern in self.elsewhere)

    def is_entered_by(self, asked: Iterable[str]) -> bool:
        """Whether a flow or spider that asks for these can have been shown this store's prices."""
        return not self.entrances or any(starmap(_is_below, product(asked, self.entrances)))


def store_urls(content: Keys, store: object) -> StoreUrls:
    mine, own = keys_of(content, store), own_keys(content, store)
    starts, patterns, parameters = _starts(mine), dict[str, None](), set[str]()
    # A flow or a spider keeps cookies, so its start page may choose the store for all others.
    keeps_below = "start_urls" in own and not (mine.get("flow") or mine.get("spider"))
    for other in content["stores"]:
        if other == store or not ("start_urls" in own or "start_urls" in own_keys(content, other)):
            continue
        theirs = keys_of(content, other)
        mine_chooses = _url_chooses(own, mine, theirs)
        theirs_chooses = _url_chooses(own_keys(content, other), theirs, mine)
        for url in _starts(theirs):
            beside = [start for start in starts if urls.site_of(start) == urls.site_of(url)]
            patterns |= dict.fromkeys(_only_theirs(url, beside, theirs_chooses))
            if mine_chooses and keeps_below:
                patterns |= dict.fromkeys(_outside(beside, url))
            if mine_chooses or theirs_chooses:
                parameters.update(_differing_parameters(beside, url))
    compiled = (one for one in map(re.compile, patterns) if not any(map(one.search, starts)))
    is_only_choice = starts != _starts(content) and own.keys().isdisjoint(_SENT + _CODE)
    return StoreUrls(tuple(compiled), frozenset(parameters), (*starts,) if is_only_choice else ())


def _is_below(url: str, start: str) -> bool:
    one, top = urlsplit(url), urlsplit(start)
    is_inside = f"{one.path}/".startswith(f"{top.path.rstrip('/')}/")
    has_query = set(parse_qsl(top.query)) <= set(parse_qsl(one.query))
    return urls.site_of(url) == urls.site_of(start) and is_inside and has_query


def _url_chooses(own: Keys, keys: Keys, others: Keys) -> bool:
    """Beside a cookie of its own, a store's start URL may be only a part of the same pages."""
    asks_alike = all(keys.get(key) == others.get(key) for key in _SENT)
    is_abroad = any(keys.get(key) != others.get(key) for key in ("currency", "country"))
    return asks_alike or is_abroad or own.keys().isdisjoint(_SENT)


def _starts(keys: Keys) -> list[str]:
    given = keys.get("start_urls")
    resolved = (urls.normalise(str(url)) for url in given) if isinstance(given, list) else ()
    return list(filter(None, resolved))


def _origin(url: str) -> str:
    return rf"^https?://(www\.)?{re.escape(urls.site_of(url))}"


def _steps(url: str) -> list[str]:
    return re.sub(r"/(index\.\w+)?$", "", urlsplit(url).path).split("/")


def _without_common_end(steps: list[str], others: list[str]) -> list[str]:
    """Of /berlin/shop beside /munich/shop, /berlin."""
    while steps[-1] == others[-1] and min(len(steps), len(others)) > 1:
        steps, others = steps[:-1], others[:-1]
    return steps


def _only_theirs(url: str, starts: list[str], chooses: bool) -> Iterator[str]:
    steps = _steps(url)
    for start in starts:
        if steps == (own := _steps(start)):
            names = {pair.partition("=")[0] for pair in urlsplit(start).query.split("&")}
            for pair in filter(None, urlsplit(url).query.split("&")):
                if chooses or pair.partition("=")[0] in names:
                    yield rf"{_origin(url)}/.*[?&]{re.escape(pair)}(&|$)"
        elif chooses or steps[: len(own)] != own:
            folder = "/".join(_without_common_end(steps, own))
            yield rf"{_origin(url)}{re.escape(folder)}([/?]|$)"


def _outside(starts: list[str], url: str) -> Iterator[str]:
    """All but the folders in which the starts part from another store's."""
    theirs, folders = _steps(url), []
    for start in starts:
        steps = _without_common_end(_steps(start), theirs)
        depth = next((n for n in range(len(steps)) if steps[n : n + 1] != theirs[n : n + 1]), None)
        if depth is None:  # It begins where the other does, or above.
            return
        folders.append(re.escape(re.sub(r"\.\w+$", "", "/".join(steps[: depth + 1]))))
    if folders:
        yield rf"{_origin(url)}(?=/)(?!({'|'.join(folders)})([/?.]|$))"


def _differing_parameters(starts: list[str], url: str) -> Iterator[str]:
    """Those in which all the starts agree, and another store's start at the same path differs."""
    if _steps(url) in map(_steps, starts):
        theirs, first, *rest = (parse_qs(urlsplit(one).query) for one in (url, *starts))
        for name in theirs.keys() | first.keys():
            if theirs.get(name) != first.get(name) and all(
                one.get(name) == first.get(name) for one in rest
            ):
                yield name
