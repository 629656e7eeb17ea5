"""Finds a taught name or SKU on a page, and the same place on the shop's other pages."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from pricelake.core.template import TextPath
from pricelake.core.text import tidy
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.class_names import describe
from pricelake.spiders.extraction.lines import ancestors
from pricelake.spiders.extraction.linked_data import json_at

_REACH = 1500
_MAX_LABEL = 40
_MAX_PLACES = 12
_LABEL = re.compile(r"[^\W\d]+\W+$")
_IN_SCRIPT = re.compile(r"""(?<![\w$])([\w$]{1,40})["']?\s*[:=]\s*(?=["'\d])""")
_SCRIPT_VALUE = re.compile(r"'([^'\\]{1,300})'|(\d+)\b")


def places_of(found: Candidates, value: str) -> list[TextPath]:
    """Those that hold the value, in any case. The ones with the least text around it lead."""
    whole = re.compile(rf"(?<!\w){re.escape(value)}(?![\w-]|[./]\w)", re.IGNORECASE)
    places = []
    for path, text in _texts(found):
        if hit := whole.search(text):
            before, after = text[: hit.start()], text[hit.end() :]
            if len(before + after) <= _MAX_LABEL:
                places.append(TextPath(path, before, after))
            if " " not in value and (label := _LABEL.search(before[-_MAX_LABEL:])):
                places.append(TextPath(path, label[0], None))
    places = sorted(dict.fromkeys(places), key=lambda one: len(one.before + (one.after or "")))
    numbered = []
    for place in places[:_MAX_PLACES]:
        there = [one.lower() for one in _values_at(found, place)]
        if value.lower() in there:
            numbered.append(replace(place, nth=there.index(value.lower())))
    return numbered


def text_at(found: Candidates, place: TextPath) -> str | None:
    return tidy(next(islice(_values_at(found, place), place.nth, None), None))


def _values_at(found: Candidates, place: TextPath) -> Iterator[str]:
    before, after = re.escape(place.before), re.escape(place.after or "")
    pattern = rf"{before}(\w(?:[\w./-]*\w)?)" if place.after is None else f"^{before}(.+){after}$"
    for path, text in _texts(found):
        if path == place.path and (hit := re.search(pattern, text)):
            yield hit[1]


def _texts(found: Candidates) -> Iterator[tuple[str, str]]:
    """Markup's fields, each line and each part of one, then scripts' values, with their paths."""
    for source, offers in found.markup.items():
        for field in ("name", "sku", "mpn"):
            yield f"{source} {field}", getattr(offers[0], field) or ""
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
    for name, content in found.page.meta.items():
        yield f"meta {name}", content
    for script in found.page.scripts:
        for key in _IN_SCRIPT.finditer(script):
            plain = _SCRIPT_VALUE.match(script, key.end())
            text = plain[1] or plain[2] if plain else json_at(script[key.end() : key.end() + 400])
            if isinstance(text, str):
                yield f"script {key[1]}", text
