"""The request for a listing's next page, which a link or a form's button may lead to."""

from copy import deepcopy
from typing import Any
from urllib.parse import urlsplit

import lxml.html
from scrapy import Request

from pricelake.config.secrets import MASK
from pricelake.core import urls
from pricelake.spiders.extraction.listing.next_page import next_page
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.flows import requests
from pricelake.spiders.flows.faults import Broken
from pricelake.spiders.flows.page import FlowPage
from pricelake.spiders.flows.selection import is_element

_CONTROLS = (
    f"(//form/{requests.BUTTONS} | //a[starts-with(@href, 'javascript:')]"
    "[contains(@href, '(') and not(contains(@href, 'void'))])"
    "[not(ancestor-or-self::*[position() < 3][contains(@class, 'disabled')])]"
)


class Unfollowed(Exception):
    """The listing goes on, in a way that the flow does not take unasked."""


def selected(item: Any, page: FlowPage) -> Request | None:
    """Where a link, a button or a form leads. None if nowhere, as on a last page."""
    if is_element(item) and item.tag in ("form", "button", "input"):
        form = next(iter(item.xpath("ancestor-or-self::form")), None)
        if form is not None:
            buttons = item.xpath(requests.BUTTONS)
            if not buttons and item.xpath("descendant-or-self::*[@disabled]"):
                return None
            return requests.submitted(form, {}, next(iter(buttons), None), page)
    if not (target := requests.href(item)):
        return None
    request = requests.followed(target, page)
    return None if request.url == page.url else request


def found(link: str | None, page: FlowPage) -> Request | None:
    """For `auto`: the readers' link, or else a button that sends this page's own form again."""
    if link and MASK in link:
        raise Broken("the next page's URL holds a secret. Give `pages` a selector")
    if page.is_json:
        return selected(link, page) if link else None
    if link:
        # The readers spell every URL in UTF-8, which the shop may not.
        foreign = (href for href in page.root.xpath("//@href") if not href.isascii())
        as_written = (href for href in foreign if urls.absolute(href, page.base) == link)
        return selected(next(as_written, link), page)
    if (control := _next_control(page)) is None:
        return None
    if control.tag == "a":
        raise Unfollowed("by a script. `post` what the script sends, inside `while`")
    request = selected(control, page)
    own = {urlsplit(url)[:3] for url in (page.url, page.asked.url)}
    if request and urlsplit(request.url)[:3] not in own:
        raise Unfollowed("by a form that goes elsewhere. Give `pages` its button's selector")
    return request


def _next_control(page: FlowPage) -> Any:
    """The button or scripted link that would be taken for "next", were it a plain link."""
    if not (controls := page.root.xpath(_CONTROLS)):
        return None
    root, by_url = deepcopy(page.root), {}
    for number, (control, link) in enumerate(zip(controls, root.xpath(_CONTROLS), strict=True)):
        by_url[target := urls.absolute(f"/control-{number}", page.url)] = control
        if link.tag == "input":
            link.text = link.get("value") or link.get("alt")
        link.tag = "a"
        link.set("href", target)
    html = lxml.html.tostring(root, encoding="unicode")
    return by_url.get(next_page(HtmlPage(html, page.url)))
