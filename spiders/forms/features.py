"""What the classifier sees of a form: its controls, and the words and word parts that name them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import unquote

from lxml.html import HtmlElement

from pricelake.core import text

MAX_CONTROLS = 100
MAX_TEXT = 300

_NOT_TYPED = {"hidden", "submit", "image", "button", "reset", "checkbox", "radio", "file"}
_NOT_FOR_QUERIES = {"password", "email", "number", "tel", "date", "url", "range", "color"}
_BUTTONS = {"submit", "image", "button"}
_SAYS_SEARCH = re.compile(
    "search|srch|query|keyword|find|\\bsuch|suche|recherch|cherch|busca|busqu|cerca|pesquis|procur|zoek"
    "|szuka|hled|hlad|\\bsok\\b|\\bsøg|\\bhaku|keres|\\bcaut|\\bara(ma)?\\b|\\bcari\\b|tim kiem"
    "|поиск|наити|искать|пошук|търс|αναζητ|搜|検索|查询|查找|بحث|جستجو|חיפוש|ค้นหา|खोज"
)
_QUERY_NAME = re.compile(r"q|s|k|kw|wd|qs?t|text|terms?|words?|key")


def kind(control: HtmlElement) -> str:
    """ "text", "select", "password", "submit" and so on. An unknown type of input is text."""
    if control.tag != "input":
        return "submit" if control.tag == "button" else str(control.tag)
    declared = control.get("type", "").strip().lower()
    return declared if declared in {*_NOT_TYPED, *_NOT_FOR_QUERIES, "search"} else "text"


def query_field(controls: list[HtmlElement]) -> str | None:
    """The name of the input in which a person would type what they are looking for."""

    def fitness(box: HtmlElement) -> tuple[bool, bool, bool]:
        is_named_so = bool(_QUERY_NAME.fullmatch(box.get("name", "").lower()))
        return kind(box) == "search", is_named_so, _says_search(_names(box) + _captions(box))

    boxes = [c for c in controls if kind(c) in ("text", "search") and c.get("name")]
    return max(boxes[:MAX_CONTROLS], key=fitness).get("name") if boxes else None


def features(form: HtmlElement, controls: list[HtmlElement]) -> set[str]:
    controls = controls[:MAX_CONTROLS]
    boxes = [c for c in controls if kind(c) in ("text", "search", "email", "textarea")]
    buttons = [c for c in controls if kind(c) in _BUTTONS]
    labels = islice(form.iter("label", "legend"), MAX_CONTROLS)
    # Without the host, which says nothing of the form.
    action = unquote(re.sub(r"^(\w+:)?//[^/]*", "", form.get("action", "")))
    places = {
        "action": [action],
        "form": [*_names(form), form.get("role", ""), form.get("aria-label", "")],
        "box": [name for box in boxes for name in _names(box)],
        "hint": [caption for box in boxes for caption in _captions(box)],
        "button": [name for button in buttons for name in _names(button)],
        "caption": [caption for button in buttons for caption in _captions(button)],
        "choice": [c.get("name", "") for c in controls if kind(c) in ("select", "radio")],
        "hidden": [c.get("name", "") for c in controls if kind(c) == "hidden"],
        "label": [label.text_content() for label in labels],
    }
    counts = Counter(map(kind, controls))
    found = {"bias", f"method={method(form)}"}
    found |= {f"has {name}" for name in counts}
    found |= {f"{name}={min(counts[name], 3)}" for name in ("text", "select", "password")}
    if not boxes and not counts["select"]:
        found.add("nothing to fill in")
    if any(_QUERY_NAME.fullmatch(box.get("name", "").lower()) for box in boxes):
        found.add("box is named as queries are")
    for place, texts in places.items():
        found.update(f"{place}:{part}" for part in _parts(texts))
        if _says_search(texts):
            found |= {"says search", f"{place} says search"}
    return found


def method(form: HtmlElement) -> str:
    return "POST" if form.get("method", "").strip().lower() == "post" else "GET"


def _names(element: HtmlElement) -> list[str]:
    return [element.get(name, "") for name in ("name", "id", "class")]


def _captions(control: HtmlElement) -> list[str]:
    attributes = ("value", "placeholder", "title", "alt", "aria-label")
    return [*(control.get(name, "") for name in attributes), control.text_content()]


def _words(texts: Iterable[str]) -> list[str]:
    joined = " ".join(" ".join(texts).split())[:MAX_TEXT]
    return text.words(re.sub(r"\d+", " ", joined))


def _says_search(texts: Iterable[str]) -> bool:
    return bool(_SAYS_SEARCH.search(" ".join(_words(texts))))


def _parts(texts: Iterable[str]) -> Iterator[str]:
    """Runs of five letters, as names run their words together: "newsletterEmail"."""
    for word in _words(texts):
        yield from (word[start : start + 5] for start in range(max(1, len(word) - 4)))
