"""The keys `headers`, `cookies` and `proxy`. A value is text, or says where a secret is kept.

No mistake here repeats what was given, which may be a secret.
"""

import re
from collections.abc import Callable
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator

from pricelake.config import yaml_file
from pricelake.config.secrets import Secret
from pricelake.core.errors import PricelakeError

DIRECT = "direct"
"""As a site's `proxy`, it says to use none."""
MAX_VALUES = 50
MAX_LENGTH = 8192
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]{1,200}", re.ASCII)
_CRAWLERS_OWN = re.compile(
    "host|connection|upgrade|te|expect|range|content-length|(accept|content|transfer)-encoding"
    "|if-(none-match|modified-since)|proxy-.*",
    re.IGNORECASE,
)


class ProxySecret(Secret):
    field: Literal["login", "password", "url"] = "url"


def header_value(text: str) -> str:
    if not (text := text.strip()).isprintable() or len(text) > MAX_LENGTH:
        raise ValueError(f"a value is one line of up to {MAX_LENGTH} characters.")
    return text


def cookie_value(text: str) -> str:
    if ";" in text:
        raise ValueError("a cookie's value has no `;`. Give each cookie under its own name.")
    return header_value(text)


def proxy_url(text: str) -> str:
    """With its scheme and port."""
    if (text := text.strip()) == DIRECT:
        return text
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        port = parts.port
    except ValueError:
        parts, port = urlsplit(""), None
    if parts.scheme not in ("http", ""):
        raise ValueError("a proxy's URL begins with http://, also for shops that use https.")
    is_host = re.fullmatch(r"[\w.:-]+", parts.hostname or "", re.ASCII) and port != 0
    rest = parts.path.strip("/") + parts.query + parts.fragment
    if rest or not (is_host and text.isprintable()) or re.search('[ "]', text):
        raise ValueError(
            "write a proxy as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT. "
            'In a password, write / as %2F, ? as %3F, # as %23, " as %22 and a space as %20.'
        )
    return f"http://{parts.netloc.removesuffix(':')}{'' if port else ':80'}"


def resolved(stated: str | Secret, check: Callable[[str], str], what: str) -> str:
    """A secret's value is checked as the text in a file is. `what` begins any error."""
    try:
        return stated if isinstance(stated, str) else check(stated.value(what))
    except ValueError as error:
        raise PricelakeError(f"{what} has a value that cannot be used: {error}") from None


def _name(name: str) -> str:
    if not _TOKEN.fullmatch(name):
        raise ValueError("a name has letters, digits, '-', '_' and '.', and no space, ':' or '='.")
    return name


def _header_name(name: str) -> str:
    if _CRAWLERS_OWN.fullmatch(name):
        raise ValueError("the crawler sets this header itself. Remove it.")
    return _name(name)


def _each_once(headers: dict[str, str | Secret]) -> dict[str, str | Secret]:
    if len({name.lower() for name in headers}) < len(headers):
        raise ValueError("a header is given twice, in capitals that differ. Remove one.")
    return headers


def _as_typed(given: object) -> object:
    """A store's number keeps its zeros."""
    if not isinstance(given, dict):
        raise ValueError("give names and values, such as `{store: berlin}`.")
    if len(given) > MAX_VALUES:
        raise ValueError(f"give up to {MAX_VALUES}.")
    return {str(name): value for name, value in yaml_file.as_typed(given).items()}


def _text(given: object) -> str:
    if given is None or isinstance(given, list):
        raise ValueError("give text, {env: NAME} or {connection: ID}. Put quotes around text.")
    return str(given)


def _header(given: object) -> str | Secret:
    return Secret.model_validate(given) if isinstance(given, dict) else header_value(_text(given))


def _cookie(given: object) -> str | Secret:
    return Secret.model_validate(given) if isinstance(given, dict) else cookie_value(_text(given))


def _proxy(given: object) -> str | Secret:
    return ProxySecret.model_validate(given) if isinstance(given, dict) else proxy_url(_text(given))


Headers = Annotated[
    dict[
        Annotated[str, AfterValidator(_header_name)],
        Annotated[str | Secret, BeforeValidator(_header)],
    ],
    BeforeValidator(_as_typed),
    AfterValidator(_each_once),
]
Cookies = Annotated[
    dict[Annotated[str, AfterValidator(_name)], Annotated[str | Secret, BeforeValidator(_cookie)]],
    BeforeValidator(_as_typed),
]
Proxy = Annotated[str | Secret, BeforeValidator(_proxy)]
