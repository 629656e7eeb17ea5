"""URLs: resolved by WHATWG rules, and normalised so that one page has one address."""

import re
import string
from urllib.parse import unquote_plus

from ada_url import URL

MAX_LENGTH = 2048

_NOISE = re.compile(
    r"""(utm|mtm|pk|hsa|pd_rd|pf_rd|matomo)_.* | _ga | _gl | _hs(enc|mi) | _kx | mc_[ce]id | mkt_tok
    | (g|d|fb|ms|y|tt|tw|ms?c|ir)cli?c?k?id | gclsrc | [gw]braid | gad_\w+ | srsltid | igshid
    | spm | scm | _trk\w+ | ref_ | referr?er | affiliate(_?id)? | aff_?id | awc | cjevent
    | _pos | _sid | _ss | _psq | _fid | pr_(prod_strat|rec_id|rec_pid|ref_pid|seq)
    | (php|j|asp)?sess(ion)?_?id | aspsessionid\w+ | osc_?sid | zenid | cfid | cftoken
    | force_sid""",
    re.VERBOSE,
)
# Some shops name an item or a section with these, so only their other look is dropped.
_NOISE_BY_VALUE = {"sid": re.compile(r"[\w-]{16,}"), "ref": re.compile(r"[a-z_.-]+(_\d+)*")}
_PATH_SESSION = re.compile(r";(j|php)?sess(ion)?id=[^/]*", re.IGNORECASE)
_VARIANT = re.compile(
    r"variant(_?id)?|variation(_?id)?|var|sku(_?id)?|colou?r|size|style|flavou?r|capacity"
    r"|attribute_.+|dwvar_.+|option.*"
)
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")


def _parse(url: str, base: str | None = None) -> URL | None:
    try:
        parsed = URL(url, base)
    except ValueError:
        return None
    if parsed.protocol not in ("http:", "https:"):
        return None
    if parsed.username or parsed.password:
        parsed.username = parsed.password = ""
    return parsed


def absolute(url: str, base: str | None = None) -> str | None:
    """Where a browser would go, less any user name and password. None unless it is http(s)."""
    parsed = _parse(url, base)
    return parsed.href if parsed else None


def host(url: str) -> str | None:
    """The host, with its port unless that is the scheme's default."""
    parsed = _parse(url)
    return parsed.host if parsed else None


def normalise(url: str, base: str | None = None) -> str | None:
    """The address without fragment, tracking or session, and with its parameters in order."""
    parsed = _parse(url, base)
    if parsed is None:
        return None
    path = _one_spelling(_PATH_SESSION.sub("", parsed.pathname))
    query = "&".join(_parameters(parsed))
    return f"{parsed.protocol}//{parsed.host}{path}{'?' if query else ''}{query}"


def variant_query(url: str) -> str:
    """The parameters that choose a variant, such as "color=red&size=m"."""
    parsed = _parse(url)
    pairs = _parameters(parsed) if parsed else []
    return "&".join(pair for pair in pairs if _VARIANT.fullmatch(_name(pair)))


def _parameters(url: URL) -> list[str]:
    # Pairs stay encoded: decoding would corrupt a query in a legacy character set.
    pairs = dict.fromkeys(_one_spelling(url.search[1:]).split("&"))
    return sorted((pair for pair in pairs if pair and not _is_noise(pair)), key=_name)


def _name(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0]).lower()


def _is_noise(pair: str) -> bool:
    if look := _NOISE_BY_VALUE.get(name := _name(pair)):
        return bool(look.fullmatch(pair.partition("=")[2]))
    return bool(_NOISE.fullmatch(name))


def _one_spelling(text: str) -> str:
    """RFC 3986, section 6.2.2: "%7e" is "~", and "%2f" is "%2F"."""

    def respell(escape: re.Match[str]) -> str:
        if escape[0] == "%":
            return "%25"
        character = chr(int(escape[0][1:], 16))
        return character if character in _UNRESERVED else escape[0].upper()

    return re.sub(r"%([0-9a-fA-F]{2})?", respell, text)
