"""Lays out line charts, which templates/chart.html draws as SVG.

Positions are percentages of the plot, so it stretches to any screen while its text keeps its size.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

MAX_LINES = 6
"""As many as there are pairs of a dash pattern and a mark to tell them apart."""

Series = Mapping[date, Decimal | str]
"""In place of a value, a day may have the reason why there is none."""


@dataclass(frozen=True)
class Line:
    name: str
    path: str
    end: tuple[float, float]
    last_day: date
    last: Decimal


class Spell(NamedTuple):
    """Days on which no line moved. `values` has one for each line, None in a gap with no reason."""

    first: date
    last: date
    x: float
    width: float
    values: tuple[Decimal | str | None, ...]


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    spells: list[Spell]
    x_ticks: list[tuple[float, date]]
    y_ticks: list[tuple[float, Decimal]]
    left_out: int

    def cells(self, show: Callable[[Decimal], str]) -> dict[Decimal | str | None, str]:
        """The text of each value. Most stand in many spells."""
        values = {value for spell in self.spells for value in spell.values}
        return {one: show(one) if isinstance(one, Decimal) else one or "unknown" for one in values}


def step_chart(series: Mapping[str, Series]) -> Chart | None:
    """A value holds for its day, and a day without one is a gap. The first series are drawn."""
    known = [(name, numbers) for name in series if (numbers := _numbers(series[name]))]
    if not (drawn := dict(known[:MAX_LINES])):
        return None
    first = min(min(series[name]) for name in drawn)
    last = max(max(series[name]) for name in drawn)
    days = list(map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1)))
    levels = _round_levels([value for values in drawn.values() for value in values.values()])
    scale = _Scale(first, len(days), levels[0], levels[-1])

    spells = []
    by_day = zip(*(map(series[name].get, days) for name in drawn), strict=True)
    for values, same in groupby(zip(by_day, days, strict=True), itemgetter(0)):
        run = [day for _, day in same]
        width = round(100 * len(run) / len(days), 2)
        spells.append(Spell(run[0], run[-1], scale.x(run[0]), width, values))
    labelled = sorted({days[(len(days) - 1) * n // 3] for n in range(4)})
    return Chart(
        lines=[_line(name, values, scale) for name, values in drawn.items()],
        spells=spells,
        x_ticks=[(scale.x(day, 0.5), day) for day in labelled],
        y_ticks=[(scale.y(level), level) for level in levels],
        left_out=len(known) - len(drawn),
    )


@dataclass(frozen=True)
class _Scale:
    first: date
    days: int
    low: Decimal
    high: Decimal

    def x(self, day: date, part_of_day: float = 0) -> float:
        return round(100 * ((day - self.first).days + part_of_day) / self.days, 2)

    def y(self, value: Decimal) -> float:
        return round(float(100 * (self.high - value) / (self.high - self.low)), 2)


def _numbers(series: Series) -> dict[date, Decimal]:
    return {day: value for day, value in series.items() if isinstance(value, Decimal)}


def _line(name: str, values: Mapping[date, Decimal], scale: _Scale) -> Line:
    days = sorted(values)
    path = [f"M{scale.x(days[0])} {scale.y(values[days[0]])}"]
    for before, day in pairwise(days):
        if (day - before).days > 1:
            path.append(f"H{scale.x(before, 1)}M{scale.x(day)} {scale.y(values[day])}")
        elif values[day] != values[before]:
            path.append(f"H{scale.x(day)}V{scale.y(values[day])}")
    end = scale.x(days[-1], 1), scale.y(values[days[-1]])
    return Line(name, f"{''.join(path)}H{end[0]}", end, days[-1], values[days[-1]])


def _round_levels(values: list[Decimal]) -> list[Decimal]:
    """A few round numbers that span the values, with a little air above and below."""
    low, high = min(values), max(values)
    air = max((high - low) / 20, high / 50)
    rough = (high - low + 2 * air) / 7
    steps = (Decimal(times).scaleb(rough.adjusted()) for times in (1, 2, 5, 10))
    step = next(step for step in steps if step >= rough)
    bottom, top = max(0, math.floor((low - air) / step)), math.ceil((high + air) / step)
    return [n * step for n in range(bottom, top + 1)]
