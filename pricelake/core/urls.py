"""URLs: resolved by WHATWG rules, and normalised so that one page has one URL."""

import re
import string
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import unquote_plus, urlsplit

from ada_url import URL

MAX_LENGTH = 2048
ROOTED = ("/", "https://", "http://")

_HOST = r"https?://(?:[a-z0-9]+(?:-[a-z0-9]+)*\.)+[a-z]+"
_SAFE = r"0-9A-Za-z_~!$&()*+,=:\-"
PLAINLY_ABSOLUTE = rf"{_HOST}(?:/(?:(?:[{_SAFE}]|%[013-9A-F])[{_SAFE}.%;]*)?)+(?:\?[{_SAFE}.%;/]+)?"
"""For Arrow and DuckDB: a pattern of URLs that `absolute` leaves as they are."""
PLAINLY_NORMAL = rf"{_HOST}(?:/(?:[{_SAFE}][{_SAFE}.]*)?)+"
"""The same for `normalise`."""

_NOISE = re.compile(
    r"""(utm|mtm|pk|hsa|pd_rd|pf_rd|matomo)_.* | _ga | _gl | _hs(enc|mi) | _kx | mc_[ce]id | mkt_tok
    | (g|d|fb|ms|y|tt|tw|ms?c|ir)cli?c?k?id | gclsrc | [gw]braid | gad_\w+ | srsltid | igshid
    | spm | scm | _trk\w+ | ref_ | referr?er | affiliate(_?id)? | aff_?id | awc | cjevent
    | _pos | _sid | _ss | _psq | _fid | pr_(prod_strat|rec_id|rec_pid|ref_pid|seq)
    | (php|j|asp)?sess(ion)?_?id | aspsessionid\w+ | osc_?sid | zenid | cfid | cftoken
    | force_sid""",
    re.VERBOSE,
)
# Some shops name an item or a section with these, so they are dropped only with such a value.
_NOISE_BY_VALUE = {"sid": re.compile(r"[\w-]{16,}"), "ref": re.compile(r"[a-z_.-]+(_\d+)*")}
_PATH_SESSION = re.compile(r";(j|php)?sess(ion)?id=[^/]*", re.IGNORECASE)
_VARIANT = re.compile(
    r"variant(_?id)?|variation(_?id)?|var|sku(_?id)?|colou?r|size|style|flavou?r|capacity"
    r"|attribute_.+|dwvar_.+|option.*"
)
_ROOT = re.compile(r"https?://[^/?#\\\s]+/")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")


def absolute(url: str, base: str | None = None) -> str | None:
    """Where a browser would go, less any user name and password. None unless it is http(s)."""
    if base and url.startswith(ROOTED):  # So a shop's menu is resolved once.
        base = root(base)
    is_short = len(url) + len(base or "") <= MAX_LENGTH
    return _absolute(url, base) if is_short else _absolute.__wrapped__(url, base)


def with_scheme(url: str) -> str:
    """https, but for an address on one's own machine or network, which rarely has TLS."""
    if "://" in url:
        return url
    name = urlsplit(absolute(f"http://{url}") or "").hostname or ""
    try:
        local = not ip_address(name).is_global
    except ValueError:
        local = "." not in name
    return f"{'http' if local else 'https'}://{url}"


def root(url: str) -> str:
    """As much of a URL as a `ROOTED` link on its page depends on."""
    found = _ROOT.match(url)
    return found[0] if found else url


@lru_cache(maxsize=8192)
def _absolute(url: str, base: str | None) -> str | None:
    try:
        parsed = URL(url, base)
    except ValueError:
        return None
    if not (resolved := parsed.href).startswith(("http:", "https:")):
        return None
    if "@" in resolved:
        parsed.username = parsed.password = ""
        return parsed.href
    return resolved


def host(url: str) -> str | None:
    """The host, with its port unless that is the scheme's default."""
    resolved = absolute(url)
    return resolved.split("/", 3)[2] if resolved else None


def site_of(url: str) -> str:
    """A site is a host and port, with its `www.` twin."""
    return (host(url) or "").removeprefix("www.")


def normalise(url: str, base: str | None = None) -> str | None:
    """The URL without fragment, tracking or session, and with its parameters in order."""
    if not (resolved := absolute(url, base)):
        return None
    place, _, query = resolved.partition("#")[0].partition("?")
    cut = place.index("/", len("https://"))
    path = _one_spelling(place[cut:])
    if ";" in path and _PATH_SESSION.search(path):  # What is left may be a "..".
        return normalise(f"{place[:cut]}{_PATH_SESSION.sub('', path)}?{query}#")
    query = query and "&".join(_parameters(query))
    return f"{place[:cut]}{path}{'?' if query else ''}{query}"


def variant_query(url: str) -> str:
    """The parameters that choose a variant, such as "color=red&size=m"."""
    return "&".join(pair for pair in _query(url) if _VARIANT.fullmatch(_name(pair)))


def item_parameters(url: str) -> set[str]:
    """The name=value pairs that may name an item: neither noise nor the choice of a variant."""
    return {pair for pair in _query(url) if not _VARIANT.fullmatch(_name(pair))}


def _query(url: str) -> list[str]:
    if "?" not in url:
        return []
    return _parameters((absolute(url) or "").partition("#")[0].partition("?")[2])


def _parameters(query: str) -> list[str]:
    # Pairs stay encoded: decoding would corrupt a query in a legacy character set.
    pairs = dict.fromkeys(_one_spelling(query).split("&"))
    return sorted((pair for pair in pairs if pair and not _is_noise(pair)), key=_name)


def _name(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0]).lower()


def _is_noise(pair: str) -> bool:
    if noise := _NOISE_BY_VALUE.get(name := _name(pair)):
        return bool(noise.fullmatch(pair.partition("=")[2]))
    return bool(_NOISE.fullmatch(name))


def _one_spelling(text: str) -> str:
    """RFC 3986, section 6.2.2: "%7e" is "~", and "%2f" is "%2F"."""

    def respell(escape: re.Match[str]) -> str:
        if escape[0] == "%":
            return "%25"
        character = chr(int(escape[0][1:], 16))
        return character if character in _UNRESERVED else escape[0].upper()

    return re.sub(r"%([0-9a-fA-F]{2})?", respell, text) if "%" in text else text
