"""The one way in which a whole HTML page is parsed."""

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser


def parse_html(html: str | bytes) -> LexborHTMLParser:
    # With events, each <option> makes the parser go through all those before it.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
