"""Progressive multiple alignment of paths, after DUSTER (Rodrigues et al., 2015)."""

import re
from collections.abc import Iterable, Sequence

Column = list[str | None]
"""One segment of each path, or None for a gap."""

_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+")
_ANY_MATCH = 0.01  # Two unlike segments in one place are a better story than two gaps.


def align(paths: Sequence[Sequence[str]]) -> list[Column]:
    """Each path is a list of segments, and is aligned to the columns of those before it."""
    columns: list[Column] = []
    for height, path in enumerate(paths):
        columns = _add(columns, path, height)
    return columns


def _add(columns: list[Column], path: Sequence[str], height: int) -> list[Column]:
    """Needleman-Wunsch, with gaps for free."""
    gap: Column = [None] * height
    above: list[tuple[float, list[Column]]] = [
        (0.0, [[*gap, segment] for segment in path[:n]]) for n in range(len(path) + 1)
    ]
    for column in columns:
        row = [(0.0, [*above[0][1], [*column, None]])]
        for n, segment in enumerate(path):
            steps = (
                (above[n][0] + _likeness(column, segment), above[n][1], [*column, segment]),
                (*above[n + 1], [*column, None]),
                (*row[n], [*gap, segment]),
            )
            score, before, last = max(steps, key=lambda step: step[0])
            row.append((score, [*before, last]))
        above = row
    return above[-1][1]


def _likeness(column: Column, segment: str) -> float:
    ours, theirs = _tokens(column), _tokens([segment])
    return _ANY_MATCH + len(ours & theirs) / (len(ours | theirs) or 1)


def _tokens(segments: Iterable[str | None]) -> set[str]:
    return {token for segment in segments for token in _TOKEN.findall(segment or "")}
