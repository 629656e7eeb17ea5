"""How a flow names things: selectors, in CSS or XPath 3.1, and text with {XPath} in it."""

import re
from functools import lru_cache
from typing import Annotated, Self

from parsel import Selector as Document
from pydantic import BeforeValidator, model_validator

from pricelake.config.yaml_file import Section

_PIECE = re.compile(r"\{\{|\}\}|\{([^{}]+)\}|[^{}]+|(.)")
_UNBRACED = re.compile(r"(?:^|=)(\$[A-Za-z_]\w*)(?:$|&)")
_ONLY_XPATH = ("$", "/", "./", "../", "(", "?", "@")


@lru_cache(maxsize=1024)
def pieces(template: str) -> list[tuple[str, bool]]:
    """Each piece of a text, and whether it is XPath."""
    found = []
    for piece in _PIECE.finditer(template):
        if piece[2]:
            raise ValueError(f"{template!r} has a lone brace. For a brace itself, write two.")
        plain = piece[0][0] if piece[0] in ("{{", "}}") else piece[0]
        found.append((piece[1] or plain, bool(piece[1])))
    return found


def checked_xpath(expression: str) -> str:
    from pricelake.core import xpath

    xpath.compiled(expression)
    return expression


def checked_template(given: object) -> str:
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise ValueError('expected text. Put it in quotes, such as "{$query}" or "1.50".')
    for piece, is_xpath in pieces(str(given)):
        if is_xpath:
            checked_xpath(piece)
        elif bare := _UNBRACED.search(piece):
            raise ValueError(
                f'{bare[1]} would be sent as it is written. For its value, write "{{{bare[1]}}}", '
                f"and for those very letters, \"{{'{bare[1]}'}}\"."
            )
    return str(given)


Template = Annotated[str, BeforeValidator(checked_template)]


class FlowSelector(Section):
    """A selector. A bare string is CSS, unless it begins as only XPath can."""

    css: str | None = None
    xpath: str | None = None
    text: Template | None = None
    between: tuple["FlowSelector", "FlowSelector"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, given: object) -> object:
        if isinstance(given, str):
            return {"xpath" if given.startswith(_ONLY_XPATH) or given == "." else "css": given}
        if isinstance(given, int | float) and not isinstance(given, bool):
            return {"xpath": str(given)}
        if not isinstance(given, dict):
            raise ValueError('expected a selector, such as ".price" or {xpath: "//h1"}.')
        return given

    @model_validator(mode="after")
    def _compiles(self) -> Self:
        if [self.css, self.xpath, self.text, self.between].count(None) != 3:
            raise ValueError("give one of `css`, `xpath`, `text` and `between`.")
        if self.xpath is not None:
            checked_xpath(self.xpath)
        if self.css is not None:
            try:
                Document("<p></p>").css(self.css)
            except (ValueError, SyntaxError, RuntimeError) as error:
                raise ValueError(
                    f"{self.css!r} is not valid CSS ({error}). If it is XPath, write "
                    "{xpath: ...}, and if it is plain text, {text: ...}."
                ) from None
        return self

    def __str__(self) -> str:
        if self.between:
            return "between {} and {}".format(*self.between)
        return f"`{self.css or self.xpath or self.text}`"
