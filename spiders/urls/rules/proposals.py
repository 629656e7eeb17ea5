"""From the URLs of one page to the rules that would give them one key.

The alignment says which parts name the page and which are noise. It cannot say which are fixed
words of the shop's, so each reading is proposed, and those that recur on other pages are tried.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from pricelake.core.url_rules import HOLE, Rule, split
from pricelake.spiders.urls.rules.alignment import align

MAX_SEGMENTS = 10
SAMPLE = 5

Proposal = tuple[Rule, ...]
"""Rules that may do nothing apart, as when a prefix and a parameter always come together."""
Detail = Literal["shape", "text", "path"]
"""How loosely a pattern describes what is not a fixed word."""

_CODE = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*[0-9])[A-Za-z0-9]+")
_ENDING = re.compile(r"(?P<stem>.*?)(?P<number>(?<![A-Za-z0-9])[a-z]?[0-9]+)?(?P<type>\.[a-z]+)?")


class Part(NamedTuple):
    """A segment of a path. `name` is what it shares with all the page's URLs, if anything."""

    before: str
    name: str = ""
    after: str = ""


def vocabulary(urls: Iterable[str]) -> set[str]:
    """The pieces of a page's URLs that might be fixed words, if other pages have them too."""
    segments = {segment for url in urls for segment in _segments(url.lower())}
    words = set(segments)
    for segment in segments:
        for code in _CODE.finditer(segment):
            words |= {segment[: code.start()], code[0], segment[code.end() :]}
        words |= set(re.findall(r"[._-][a-z]+$", segment))
    return words


def propose(urls: Iterable[str], counts: Counter[str]) -> set[Proposal]:
    """`counts` says how many pages have each piece of `vocabulary`."""
    plain = [a for a in urls if "{" not in a and len(_segments(a)) <= MAX_SEGMENTS]
    plain.sort(key=lambda url: (len(split(url)[2]), len(url), url))
    if len(plain) > SAMPLE:
        plain = [plain[n * (len(plain) - 1) // (SAMPLE - 1)] for n in range(SAMPLE)]
    groups = {(*plain,), *((plain[0], other) for other in plain[1:])}
    return {each for group in groups if len(group) > 1 for each in _propose(group, counts) if each}


def _propose(urls: Sequence[str], counts: Counter[str]) -> Iterator[Proposal]:
    paths = [_segments(url) for url in urls]
    lowered = [[segment.lower() for segment in path] for path in paths]
    by_case = len(set().union(*paths)) > len(set().union(*lowered))
    paths = lowered if by_case else paths
    queries = [split(url)[2] for url in urls]
    loose = [[pair for pair in query if not all(pair in q for q in queries)] for query in queries]
    carriers = [_carrier(pairs, path, paths[0]) for pairs, path in zip(loose, paths, strict=True)]
    dropped = sorted({pair for pairs in loose for pair in pairs} - set(carriers))
    rows = _parts(paths, carriers, counts)
    reordered = paths[0] != paths[1] and all(sorted(path) == sorted(paths[0]) for path in paths)

    pieces = {p for row in rows for part in row for p in part if counts[p.lower()] > 1}
    ranked = sorted(pieces, key=lambda piece: (-counts[piece.lower()], piece))
    details: tuple[Detail, ...] = ("shape", "text", "path")
    for size, detail in product(range(len(ranked) + 1), details):
        fixed = {"", *ranked[:size]}
        shapes = sorted({_shape(path, fixed, detail) for path in paths})
        moves = [list(_rewrites(rows, carriers, fixed, detail))]
        if reordered and detail != "path":
            moves.append([Rule("sort", shape) for shape in shapes])
        for scopes, names, move in product(([""], shapes), _namings(dropped), moves):
            cases = [Rule("lower", scope) for scope in scopes if by_case]
            places = scopes if not by_case else [""]
            drops = [Rule("drop", place, name) for place in places for name in names]
            yield tuple(dict.fromkeys([*drops, *cases, *move]))


def _segments(url: str) -> list[str]:
    return split(url)[1].split("/")[1:]


def _namings(pairs: Sequence[str]) -> list[list[str]]:
    """Parameters by name; and by value too, unless that looks like a token, which will change."""
    names = sorted({pair.partition("=")[0] for pair in pairs} - {""})
    steady = len(names) == len(pairs) and not any(re.search(r"=.*\d.*\d|=.{16}", p) for p in pairs)
    return [names, list(pairs)] if pairs and steady else [names]


def _carrier(pairs: Sequence[str], path: Sequence[str], plainest: Sequence[str]) -> str:
    """The pair that holds what the plainest URL has in its path, as in item.php?id=7."""
    for pair in pairs:
        value = pair.partition("=")[2]
        if value and _find(value, plainest) and not _find(value, path):
            return pair
    return ""


def _find(name: str, segments: Iterable[str]) -> tuple[int, Part] | None:
    """Where a name stands as whole words: best as a whole segment, and else last."""
    pattern = re.compile(rf"(|.*[^A-Za-z0-9])({re.escape(name)})(|[^A-Za-z0-9].*)")
    matches = enumerate(map(pattern.fullmatch, segments))
    fits = [(n, Part(*fit.groups())) for n, fit in matches if fit]
    return max(fits, key=lambda fit: (not fit[1].before + fit[1].after, fit[0]), default=None)


def _parts(
    paths: Sequence[Sequence[str]], carriers: Sequence[str], counts: Counter[str]
) -> list[list[Part]]:
    """The consensus: an invariant column names the page, and so does what has only moved."""
    rows = [[*p, c.partition("=")[2]] if c else [*p] for p, c in zip(paths, carriers, strict=True)]
    parts = [[Part(segment) for segment in row] for row in rows]
    columns = [(first, column) for column in align(rows) if (first := column[0])]
    for first, column in sorted(columns, key=lambda each: len(set(each[1]))):
        codes = sorted(_CODE.findall(first), key=lambda code: (counts[code.lower()], -len(code)))
        options = [first, *codes, first.rpartition(".")[0]]
        if len(set(column)) > 1 and codes:
            options = [*codes, first] if None not in column else options
        for name in filter(None, options):
            free = [["" if part.name else part.before for part in row] for row in parts]
            places = [place for row in free if (place := _find(name, row))]
            if len(places) == len(rows):
                for row, (n, part) in zip(parts, places, strict=True):
                    row[n] = part
                break
    return parts


def _rewrites(
    rows: Sequence[Sequence[Part]], carriers: Sequence[str], fixed: set[str], detail: Detail
) -> Iterator[Rule]:
    """A rule for each URL, to the plainest one less its noise."""
    if all(row == rows[0] for row in rows) or not any(part.name for part in rows[0]):
        return
    lead = _shared_lead(rows) if detail == "path" else 0
    start = "/{path}" if lead else ""
    for row, carrier in zip(rows, carriers, strict=True):
        path, names = start, {}
        for part in row[lead : len(row) - bool(carrier)]:
            if part.name:
                path += "/" + _noise(part.before, fixed, "{text}" + part.before[-1:])
                whole = not part.before + part.after
                name = part.name if part.name in fixed else _hole(part.name, detail, whole=whole)
                names[part.name] = _numbered(name, path)
                path += name + _noise(part.after, fixed, part.after[:1] + "{text}")
            elif part.before in fixed or detail != "path":
                path += "/" + _noise(part.before, fixed, "{text}")
            elif not path.endswith("{path}"):
                path += "/{path}"
        if carrier:
            names[row[-1].name] = _numbered("{text}", path)
        to = "/{1}" if lead else ""
        for before, name, after in rows[0][lead:]:
            if name or before in fixed:
                kept = _noise(before, fixed, ""), names.get(name, name), _noise(after, fixed, "")
                to += "/" + "".join(kept)
        if path.count("{path}") <= 2 and (carrier or to != _numbered(path, "")):
            yield Rule("rewrite", path, carrier.partition("=")[0], to)


def _shared_lead(rows: Sequence[Sequence[Part]]) -> int:
    """How many segments all begin with, if only one more follows, such as an index file."""
    columns = zip(*rows, strict=False)
    lead = next((n for n, column in enumerate(columns) if len(set(column)) > 1), len(rows[0]))
    return lead if all(len(row) <= lead + 1 for row in rows) else 0


def _noise(piece: str, fixed: set[str], otherwise: str) -> str:
    return piece if piece in fixed else otherwise


def _hole(name: str, detail: Detail, *, whole: bool) -> str:
    """A pattern for a name. Within a segment it must be exact enough to be found again."""
    if numbered := re.fullmatch(r"([a-z]?)[0-9]+", name):
        return "{text}" if whole and detail == "text" else numbered[1] + "{number}"
    if _CODE.fullmatch(name) and (detail == "shape" or not whole):
        return "{code}"
    ending = _ENDING.fullmatch(name)
    if detail == "text" or not whole or not ending or not ending["stem"]:
        return "{text}"
    number = re.sub("[0-9]+", "{number}", ending["number"] or "")
    return "{text}" + (number and ending["stem"][-1] + number) + (ending["type"] or "")


def _numbered(pattern: str, preceding: str) -> str:
    """A pattern as a template: each hole by its number."""
    numbers = iter(range(len(HOLE.findall(preceding)) + 1, 100))
    return HOLE.sub(lambda hole: f"{hole[0].partition('{')[0]}{{{next(numbers)}}}", pattern)


def _shape(path: Sequence[str], fixed: set[str], detail: Detail) -> str:
    if detail == "path":
        return f"/{path[0]}/{{path}}" if path[0] and path[0] in fixed else ""
    return "".join("/" + _noise(each, fixed, _hole(each, detail, whole=True)) for each in path)
