"""Finds a taught name or SKU on a page, and the same place on the shop's other pages."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from pricelake.core.template import TextPath
from pricelake.core.text import tidy
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.class_names import describe
from pricelake.spiders.extraction.lines import ancestors

_REACH = 1500
_MAX_LABEL = 40


def path_of(found: Candidates, field: str, value: str) -> TextPath | None:
    """Of the places that hold the value, the nearest with the least text around it."""
    places = []
    for path, text in _texts(found, field):
        before, hit, after = text.partition(value)
        is_whole = not (before[-1:].isalnum() or after[:1].isalnum())
        if hit and is_whole and len(before + after) <= _MAX_LABEL:
            places.append(TextPath(field, path, before, after))
    if not (best := min(places, key=lambda one: len(one.before + one.after), default=None)):
        return None
    return replace(best, nth=list(_values_at(found, best)).index(value))


def taught_fields(found: Candidates, paths: Iterable[TextPath]) -> dict[str, str]:
    """For each field, the value at the first of its paths that the page has."""
    values: dict[str, str] = {}
    for one in paths:
        there = None if one.field in values else islice(_values_at(found, one), one.nth, None)
        if there and (value := tidy(next(there, None))):
            values[one.field] = value
    return values


def _values_at(found: Candidates, place: TextPath) -> Iterator[str]:
    for path, text in _texts(found, place.field):
        if path == place.path and text.startswith(place.before) and text.endswith(place.after):
            yield text[len(place.before) : len(text) - len(place.after)]


def _texts(found: Candidates, field: str) -> Iterator[tuple[str, str]]:
    """The field in each kind of markup, then each line and each part of one, with its path."""
    for source, offers in found.markup.items():
        yield source, getattr(offers[0], field) or ""
    layout = found.layout
    for index, line in layout.near(_REACH):
        ends = [*line.starts[1:], None]
        for element, start, end in zip(line.elements, line.starts, ends, strict=True):
            around = list(islice(layout.branch(element), 4)) or [element]
            path = " > ".join(map(describe, reversed(around)))
            is_cell = any(node.tag in ("td", "dd") for node in islice(ancestors(element), 3))
            if is_cell and (above := layout.line(index - 1)):
                path += "" if any(map(str.isdigit, above.text)) else f"; {above.text[:_MAX_LABEL]}"
            yield path, line.text[start:end].strip()
            if not start and end:
                yield f"{path}; line", line.text
    yield "title", found.page.title
