"""Telling which records a wrong clock has dated ahead."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta

SKEW = timedelta(minutes=10)
"""Clocks that differ by no more than this are taken to agree."""


def out_of_order(times: Sequence[datetime]) -> set[int]:
    """Of times in the order of their writing, the places of those that lie ahead of later ones.

    The longest run that never goes back is believed, so one early time discredits no history.
    """
    ends: list[int] = []
    before: list[int | None] = []
    for place, time in enumerate(times):
        length = bisect_right(ends, time, key=times.__getitem__)
        before.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [place]
    ahead: set[int] = set()
    believed = ends[-1] if ends else None
    while believed is not None:
        previous = before[believed]
        between = range(0 if previous is None else previous + 1, believed)
        ahead.update(place for place in between if times[place] > times[believed] + SKEW)
        believed = previous
    return ahead
