"""A site's secrets: found before a crawl starts, and hidden in all that it leaves behind."""

import logging
import re
from collections.abc import Callable, Iterable
from html.entities import html5

from pricelake.config.secrets import MASK
from pricelake.config.sites import Site

SHORT = 8


def resolve(site: Site) -> dict[str, str]:
    """The value of each of a flow's secrets, by name."""
    return {
        name: secret.value(f"The secret `{name}` of {site.name}")
        for name, secret in site.secrets.items()
    }


class Mask:
    """Replaces secrets, however a URL, HTML or JSON spells them."""

    def __init__(self, secrets: Iterable[str]) -> None:
        patterns = map(_pattern, sorted(secrets, key=len, reverse=True))
        self._any = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        return self._any.sub(MASK, text)


class MaskingFormatter(logging.Formatter):
    def __init__(self, formatter: logging.Formatter | None, mask: Callable[[str], str]) -> None:
        self._formatter, self._mask = formatter or logging.Formatter(), mask

    def format(self, record: logging.LogRecord) -> str:
        return self._mask(self._formatter.format(record))


def _pattern(secret: str) -> str:
    spelled = "".join(map(_spellings, secret.strip() or secret))
    if len(secret) >= SHORT:
        return spelled
    # By chance, a short one can be part of a word, a host or a price, which must stay as they are.
    return rf"(?:(?<![^\W_])(?<!\d[.,])|(?<=%[0-9a-f]{{2}})){spelled}(?![^\W_]|[.,]\w)"


def _spellings(character: str) -> str:
    code = ord(character)
    utf8, utf16 = (character.encode(name, "replace") for name in ("utf-8", "utf-16-be"))
    ways = [
        "".join(f"%(?:25)*{byte:02x}" for byte in utf8),
        f"%{code:02x}",
        f"&(?:amp;)?#(?:0*{code}|x0*{code:x});",
        "".join(rf"\\u{unit}" for unit in utf16.hex(" ", 2).split()),
    ]
    if not (character.isascii() and character.isalnum()):
        ways += [f"&(?:amp;)?{name}" for name, text in html5.items() if text == character]
        ways.sort(key=len, reverse=True)
        ways.append(r"\+|%2b|\s+" if character == " " else rf"\\{re.escape(character)}")
    return f"(?:{'|'.join([*ways, re.escape(character)])})"
