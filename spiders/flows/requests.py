"""The request that a step asks for: a URL, a link or a filled form."""

import string
from collections.abc import Mapping
from copy import deepcopy
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import orjson
from form2request import form2request  # type: ignore[import-untyped]
from scrapy import Request
from scrapy.http.request import VerboseCookie
from w3lib.encoding import resolve_encoding

from pricelake.config.flow import Get, Post, Submit
from pricelake.core import urls
from pricelake.spiders.flows.faults import Broken, Missing
from pricelake.spiders.flows.page import FlowPage
from pricelake.spiders.flows.selection import Scope, is_element, text_of

FORM = "application/x-www-form-urlencoded"
_OF_ONE_REQUEST = {
    "accept",
    "content-type",
    "content-length",
    "host",
    "referer",
    "x-requested-with",
}
BUTTONS = (
    "descendant-or-self::*[self::button[not(@type)]"
    " or translate(@type, 'SUBMIT', 'submit') = 'submit' or @type = 'image'][not(@disabled)]"
)


def for_url(step: Get | Post, scope: Scope, base: str) -> Request:
    template = step.get if isinstance(step, Get) else step.post
    url = _resolved(scope.text(template, _escaped), base)
    headers = {name: " ".join(scope.text(value).split()) for name, value in step.headers.items()}
    cookies = _cookies(headers)
    if isinstance(step, Get):
        return Request(url, headers=headers, cookies=cookies)
    if step.body is None:
        kind, body = FORM, urlencode(filled(step, scope)).encode()
    else:
        kind, body = "application/json", orjson.dumps(scope.json(step.body))
    usual = {"Content-Type": kind, "Referer": base}
    return Request(url, method="POST", body=body, headers=usual | headers, cookies=cookies)


def _cookies(headers: dict[str, str]) -> list[VerboseCookie]:
    """Takes a Cookie header out, as Scrapy would replace it with those of the session."""
    stated = ";".join(headers.pop(name) for name in list(headers) if name.lower() == "cookie")
    pairs = [pair.partition("=") for pair in stated.split(";") if pair.strip()]
    if not all(name.strip() and sign for name, sign, _ in pairs):
        raise Broken("write the Cookie header as NAME=VALUE, with `;` between cookies")
    return [{"name": n.strip(), "value": value.strip(), "path": "/"} for n, _, value in pairs]


def inheriting(request: Request, page: FlowPage) -> Request:
    """With the headers of the page that led to it, since they may choose a store or a currency."""
    is_same_host = urls.site_of(request.url) == urls.site_of(page.asked.url)
    for name, values in page.asked.headers.items():
        key = name.decode().lower()
        if key not in _OF_ONE_REQUEST and (is_same_host or key != "authorization"):
            request.headers.setdefault(name, values)
    return request


def filled(step: Post | Submit, scope: Scope) -> dict[str, str]:
    return {name: scope.text(value) for name, value in step.fill.items()}


def href(link: Any) -> str | None:
    """Where an element, or else the first link in it, leads. Any other item is a URL."""
    if not is_element(link):
        return text_of(link)
    return next(map(str, link.xpath("descendant-or-self::*/@href")), None)


def followed(link: Any, page: FlowPage) -> Request:
    if not (target := href(link)):
        raise Missing("what is selected has no URL. Select a link")
    # A browser sends a link's query, though not its path, in the page's encoding.
    path, mark, query = target.strip().partition("?")
    target = path + mark + quote(query, string.punctuation, page.encoding, "xmlcharrefreplace")
    return Request(_resolved(target, page.base), headers={"Referer": page.url})


def submitted(form: Any, values: Mapping[str, str], button: Any, page: FlowPage) -> Request:
    if not is_element(form) or form.tag != "form":
        raise Broken("what is selected is not a <form>")
    outside = form.xpath("//*[@form = $id][not(ancestor::form[@id = $id])]", id=form.get("id", ""))
    form = deepcopy(form)
    form.extend(map(deepcopy, outside))
    for unsent in form.xpath(".//input[@type = 'button' or @disabled]"):
        if unsent.get("name") not in values:
            unsent.drop_tree()
    names = dict.fromkeys(form.xpath(".//*/@name"))
    if lacking := [name for name in values if name not in names]:
        raise Missing(f"the form has no field {lacking[0]!r}. It has: {', '.join(names)}")
    disabled = set(names) - set(form.xpath(".//*[not(@disabled)]/@name"))
    button = deepcopy(next(iter(form.xpath(BUTTONS)), None) if button is None else button)
    given = {name: _offered(form, name, value) for name, value in values.items()}
    data: dict[str, Any] = {**dict.fromkeys(disabled), **given, **_pressed(button)} | given
    stated = form.get("accept-charset", "").replace(",", " ").split()
    encoding = next(filter(None, map(resolve_encoding, stated)), page.encoding)
    form.getroottree().docinfo.URL = page.base if form.get("action") else page.url
    made = form2request(form, data, click=False if button is None else button, enctype=FORM)
    url, body = made.url, made.body.decode()
    if made.method == "GET":
        parts = urlsplit(url)
        url = parts._replace(query=_recoded(parts.query, encoding)).geturl()
    return Request(
        _resolved(url, page.url),
        method=made.method,
        body=_recoded(body, encoding),
        headers=[*made.headers, ("Referer", page.url)],
    )


def _pressed(button: Any) -> dict[str, str]:
    """What a browser sends for a button. It takes the name off, or form2request would send it."""
    if button is None or not (name := button.attrib.pop("name", None)):
        return {}
    if button.get("type") == "image":
        return {f"{name}.x": "0", f"{name}.y": "0"}
    return {name: button.get("value", "")}


def _offered(form: Any, name: str, value: str) -> str:
    """A select's value, from that or its label. For any other, shops show their default's price."""
    options = form.xpath(".//select[@name = $name]//option", name=name)
    values = list(map(text_of, options))
    if value in values or len(options) < 2:  # Scripts may fill it.
        return value
    for option in options:
        if option.text_content().split() == value.split():
            return text_of(option)
    raise Missing(f"the select {name!r} has no option {value!r}. It has: {', '.join(values[:20])}")


def twin(form: Any, page: FlowPage) -> Any:
    """The same form, on a later copy of its page."""
    if not (found := page.root.xpath(f"(//form)[{len(form.xpath('preceding::form')) + 1}]")):
        raise Broken("after logging in again, the page no longer has the form")
    return found[0]


def _recoded(query: str, encoding: str) -> str:
    """A browser sends a form in its page's encoding."""
    pairs = parse_qsl(query, keep_blank_values=True)
    return urlencode(pairs, encoding=encoding, errors="xmlcharrefreplace")


def _escaped(value: str) -> str:
    if value in (".", ".."):  # No escaping keeps these from climbing a path.
        raise Broken(f"{value!r} cannot be part of a URL")
    return quote(value, safe="")


def _resolved(target: str, base: str) -> str:
    if not (url := urls.absolute(target, base)):
        raise Missing(f"{target!r} is not an http(s) URL")
    if len(url) > urls.MAX_LENGTH:
        raise Broken(f"the URL is longer than {urls.MAX_LENGTH} characters")
    return url.partition("#")[0]
