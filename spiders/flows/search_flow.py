"""Writes the flow that searches a shop through the form on its page."""

import json

from pricelake.core import urls
from pricelake.spiders.extraction.selectable import selectable
from pricelake.spiders.forms import search_forms


def search_flow(html: str, url: str) -> str | None:
    """The `flow` key of a site file, as YAML. None if the page has no search form."""
    form = next((form for form in search_forms(html, url) if form.field), None)
    if not (form and form.field):
        return None
    page = selectable(html)
    selector = f"form:has([name={_quoted(form.field)}])"
    outside = page.xpath("//*[@name = $name]/@form", name=form.field).get()
    if outside and not page.css(selector):
        selector = f"form[id={_quoted(outside)}]"
    base = urls.absolute(page.css("base::attr(href)").get(""), url)
    actions = [found.attrib.get("action", "") for found in page.css(selector)]
    own = [a for a in actions if urls.absolute(a, base if a else url) == form.action]
    if own and own[0] != actions[0]:
        selector += f"[action={_quoted(own[0])}]" if own[0] else ':not([action*="/"])'
    # A token in a posted form may be good for one use.
    afresh = "      - follow: $url\n" if form.method.upper() == "POST" else ""
    return f"""\
flow:
  - for: query
    in: $queries  # Those above, and the watchlist's.
    do:
{afresh}\
      - submit: {_single_quoted(selector)}
        fill: {{{_quoted(form.field)}: "{{$query}}"}}
      - pages: auto
        do:
          - read: products  # Or `page`, to take the results' cards and open none.
"""


def _quoted(text: str) -> str:
    """As a string of CSS, and of YAML."""
    return json.dumps(text, ensure_ascii=False)


def _single_quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
