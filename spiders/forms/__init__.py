"""Tells a page's search forms from its login, newsletter, cart and other forms.

`model.json` holds the weights of a logistic regression, written by `benchmarks/forms.py --train`
from the forms that the authors of Formasaurus labelled (MIT licence).
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from pricelake.core import urls
from pricelake.spiders.extraction.limits import too_tangled
from pricelake.spiders.forms.features import features, kind, method, query_field

MODEL = Path(__file__).with_name("model.json")
MAX_FORMS = 200
MAX_INSIDE = 1000


@dataclass(frozen=True)
class SearchForm:
    action: str
    """Absolute."""
    method: str
    """GET or POST."""
    field: str | None
    """The name of the input for the query. None if the form has only choices, or names no input."""


def search_forms(html: str, url: str) -> list[SearchForm]:
    """The search forms of the page at `url`, each once: those that take words, then the surest."""
    page = parse("" if too_tangled(html) else html)
    base = urls.absolute(str(page.xpath("string(//base/@href)")), url) or url
    scored = []
    for form, controls in forms(page):
        score = sum(_weights().get(feature, 0) for feature in features(form, controls))
        written = form.get("action", "").strip()
        action = urls.absolute(written, base) if written else urls.absolute(url)
        # Whatever else it looks like, a form that takes a password or a file is not to be sent.
        if score > 0 and action and not {"password", "file"} & set(map(kind, controls)):
            found = SearchForm(action.partition("#")[0], method(form), query_field(controls))
            scored.append((found, score))
    scored.sort(key=lambda pair: (pair[0].field is None, -pair[1]))
    return list(dict.fromkeys(found for found, _ in scored))


def parse(html: str) -> HtmlElement:
    # Unlike an HTML5 parser, lxml leaves the inputs inside a form that is opened within a table.
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    try:
        return lxml.html.document_fromstring(html.encode(errors="replace"), parser)
    except etree.ParserError:
        return lxml.html.Element("html")


def forms(page: HtmlElement) -> Iterator[tuple[HtmlElement, list[HtmlElement]]]:
    """Each form with its controls, some of which may stand outside it and name it."""
    elsewhere = defaultdict(list)
    for control in page.xpath("//input[@form] | //select[@form] | //button[@form]"):
        elsewhere[control.get("form")].append(control)
    for form in page.xpath("//form")[:MAX_FORMS]:
        inside = islice(form.iter("input", "select", "textarea", "button"), MAX_INSIDE)
        yield form, list(dict.fromkeys([*inside, *elsewhere[form.get("id")]]))


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(MODEL.read_text("utf-8"))["weights"]
    return weights
