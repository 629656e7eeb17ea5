"""XPath 3.1, less the functions that reach outside the page."""

from functools import lru_cache
from typing import Any

from elementpath import ElementPathError, XPathToken, tdop
from elementpath.datatypes import Integer
from elementpath.xpath31 import XPath31Parser

MAX_RANGE = 1_000_000
_WITHHELD = {
    *("doc", "doc-available", "json-doc", "collection", "uri-collection"),
    *("unparsed-text", "unparsed-text-lines", "unparsed-text-available"),
    *("environment-variable", "available-environment-variables", "trace"),
    *("parse-xml", "parse-xml-fragment", "transform", "load-xquery-module", "function-lookup"),
}
_To: Any = XPath31Parser.symbol_table["to"]


class _Range(_To):  # type: ignore[misc]
    """`1 to N`, which elementpath holds in memory whole."""

    def evaluate(self, context: Any = None) -> Any:
        first, last = self.get_operands(context, cls=Integer)
        if first is not None and last is not None and last - first >= MAX_RANGE:
            raise OverflowError(f"a range may have {MAX_RANGE:,} numbers")
        return super().evaluate(context)


class Parser(XPath31Parser):
    symbol_table: Any = {
        symbol: token
        for symbol, token in XPath31Parser.symbol_table.items()
        if token.symbol not in _WITHHELD
    } | {"to": _Range}


@lru_cache(maxsize=1024)
def compiled(expression: str) -> XPathToken:
    try:
        # The parser's own `parse` also evaluates constants, and `1 to 10000000000` is one.
        token: XPathToken = tdop.Parser.parse(Parser(), expression)
    except (ElementPathError, RecursionError) as error:
        raise ValueError(
            f"{expression!r} is not XPath 3.1 that a flow can run ({error}). Fix it; "
            "functions that read files, URLs or the environment are left out."
        ) from None
    return token
