"""A reply that a flow stands on: its document, as the flow has edited it."""

from functools import cached_property
from typing import Any

import lxml.html
import parsel
from elementpath import XPathContext, get_node_tree
from scrapy import Request
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from pricelake.core import urls, xpath
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.extraction.selectable import selectable
from pricelake.spiders.items import StoredReply
from pricelake.spiders.responses import header


class FlowPage:
    def __init__(self, asked: Request, response: Response) -> None:
        self.asked = asked
        """The request, before any redirect."""
        self.response, self.url = response, response.url
        self._content_type = header(response, "Content-Type") or ""
        self.encoding, self._text = html_to_unicode(self._content_type, response.body)
        self.is_json = self._text.lstrip().startswith(("{", "["))
        self.found: Extraction | None = None
        """What the readers make of it, once they have been asked."""
        self.stored: StoredReply | None = None
        self._edited = False

    @cached_property
    def root(self) -> Any:
        """The top element, or the map or array of a JSON reply."""
        if self.is_json:
            context = XPathContext(item="", variables={"text": self._text})
            return xpath.compiled("parse-json($text)").evaluate(context)
        if "xml" in self._content_type and "html" not in self._content_type:
            return parsel.Selector(self._text, type="xml", base_url=self.url).root
        return selectable(self._text, self.url).root

    @cached_property
    def tree(self) -> Any:
        """The document as XPath sees it."""
        return None if self.is_json else get_node_tree(self.root.getroottree())

    @cached_property
    def base(self) -> str:
        stated = [] if self.is_json else self.root.xpath("//base/@href")
        return (stated and urls.absolute(stated[0], self.url)) or self.url

    @property
    def text(self) -> str:
        return lxml.html.tostring(self.root, encoding="unicode") if self._edited else self._text

    def changed(self) -> None:
        self._edited, self.found, self.stored = True, None, None
        vars(self).pop("tree", None)
