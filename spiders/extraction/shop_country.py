"""Where a shop sells, as far as its URLs, addresses, tax words and language tell."""

import re
from urllib.parse import urlsplit

from babel import localedata

from pricelake.core import domains

_SOLD_WORLDWIDE = "AC AI CC CO EU FM GG IO LA LY ME NU SH SO ST TK TO TV VC WS"
_SECTIONS = "us ca au nz sg hk tw mx cl in pk lk se no dk uk gb ch za ae sa jp md"
"""Alone in a URL, other pairs of letters are as often a language or a word: /ar/, /gp/, /tv/."""
_FIRST_SEGMENT = re.compile(r"/(?:shop/|store/)?([a-z]{2})(?:[-_]([a-z]{2}))?(?:/|$)")

_COUNTRIES_OF_PREFIXES = {
    "7": "RU", "20": "EG", "27": "ZA", "40": "RO", "41": "CH", "44": "GB", "45": "DK", "46": "SE",
    "47": "NO", "52": "MX", "54": "AR", "56": "CL", "57": "CO", "61": "AU", "63": "PH", "64": "NZ",
    "65": "SG", "81": "JP", "86": "CN", "91": "IN", "92": "PK", "94": "LK", "212": "MA",
    "230": "MU", "264": "NA", "354": "IS", "373": "MD", "375": "BY", "593": "EC", "598": "UY",
    "679": "FJ", "886": "TW", "962": "JO", "964": "IQ", "965": "KW", "966": "SA", "968": "OM",
    "971": "AE", "973": "BH", "974": "QA", "977": "NP",
    "852": "HK US",  # Many shops there sell abroad, in US dollars.
}  # fmt: skip
_AREA_CODES = {
    "CA": "204 226 236 249 250 289 306 343 365 403 416 418 431 437 438 450 506 514 519 579 581 "
    "587 604 613 639 647 672 705 709 778 780 782 807 819 825 867 873 902 905",
    "BB": "246",
    "BS": "242",
    "JM": "876",
    "TT": "868",
}
_PHONE = re.compile(r"\+ ?\(?(\d{1,3})\)?(?:[ ().-]{0,3}\d){7}")
_AREA_CODE = re.compile(r"[(1](?<!\d1)[ .-]?([2-9]\d\d)[) .-] ?[2-9]\d\d[ .-]\d{4}\b")
_EMAIL = re.compile(r"@([\w.-]{3,60}\.[a-z]{2})\b(?![.-]\w)")
_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ALN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]"
    "|UT|V[AT]|W[AIVY]"
)
# Each pattern is tried only on a text that has one of its words.
_ADDRESSES = (
    ("US", ",", rf", ?(?:{_STATES}),? \d{{5}}\b"),
    ("CA", "Canada|ON|QC|BC|AB|MB|SK|NS|NB", r" [ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d\b"),
    ("CA", "HST|TVQ", r"\b(?:GST ?/ ?HST|TVQ|(?:plus|\+|incl\w*\.?) HST)\b"),
    ("AU", "NSW|VIC|QLD|WA|SA|TAS", r"[a-z,] (?:NSW|VIC|QLD|WA|SA|TAS),? [2-7]\d{3}\b"),
    ("AU", "ABN|ACN|1300", r"\bA[BC]N\W{0,3}\d\d|\b1300 \d{3} \d{3}\b"),
    ("NZ", "NZBN|Auckland|Christchurch", r"NZBN|(?:Auckland|Christchurch),? \d{4}\b"),
    ("SG", "Singapore|Pte", r"Singapore \(?\d{6}\b|Pte\.? Ltd"),
    ("IN", "GSTIN|India", r"GSTIN|\b\d{6},? India"),
    ("DK", "CVR", r"CVR\D{0,12}\d\d"),
    ("SE", "rg", r"[Oo]rg[\w. ]{0,20}:? ?\d{6}-\d{4}\b"),
    ("NO", "rg", r"[Oo]rg\.? ?n[\w.]{1,6}:? ?(?:NO ?)?[89]\d\d ?\d{3} ?\d{3}\b"),
    ("IS", "ennitala|Reykjav", r"ennitala|\d{3} Reykjav"),
    ("MD", "IDNO|Chi|Кишин", r"IDNO|Chi[sșş]in[aă]u|Кишин[её]в"),
    ("RO", "CUI|Bucure", r"CUI\W{0,3}(?:RO)? ?\d|Bucure[sșş]ti"),
    ("AR", "CUIT|CABA", r"\b(?:CUIT|CABA)\b"),
    ("MX", "CDMX", r"\bCDMX\b"),
)
_TAX_WORDS = (
    ("AU NZ SG IN", "GST", r"(?i:\b(?:inc|ex)\w*\.? (?:of )?|\+ ?)GST|GST (?i:inc|ex)"),
    ("SE DK", "moms", r"\bmoms\b"),
    ("NO", "mva|MVA", r"(?i)\bmva\b"),
    ("IS", "vsk|VSK", r"(?i)\bvsk\b"),
)
_SHOP_WORDS = {
    "es": ("carrito", "precio", "envío"),
    "fr": ("panier", "livraison"),
    "sv": ("varukorg", "kundvagn", "köp"),
    "da": ("indkøbskurv", "læg i kurv", "tilføj", "køb"),
    "nb": ("handlekurv", "handlevogn", "kjøp"),
    "is": ("körfu", "karfa"),
    "ro": ("în coș", "în coş", "in cos ", "livrare"),
    "ru": ("корзин", "купить"),
    "ja": ("カート", "税込"),
    "zh": ("购物车",),
    "zh-hant": ("購物車",),
    "en": (" the ", " and ", " your ", "add to ", "shipping"),
}


def of_domain(url: str) -> str | None:
    host = urlsplit(url).hostname or ""
    country = domains.country(host)
    return None if country in _SOLD_WORLDWIDE.split() and ".com." not in host else country


def of_section(url: str, language: str) -> str | None:
    """The country of one part of a shop, as in /en-ca/, /au/ or ca.shop.com."""
    parts = urlsplit(url.lower())
    labels = (parts.hostname or "").removeprefix("www.").split(".")
    names = [labels[0]] if len(labels) > 2 else []
    countries = set(_SECTIONS.split()) - {language}  # /ca/ is Catalan on a Catalan page.
    if segment := _FIRST_SEGMENT.match(parts.path):
        first, second = segment.groups()
        is_locale = second and (first == "en" or localedata.exists(f"{first}_{second.upper()}"))
        if is_locale and not (first in countries and second == language):  # /ca-fr/
            return _iso(second)
        names.insert(0, first)
    return next((_iso(name) for name in names if name in countries), None)


def of_addresses(text: str) -> set[str]:
    """The countries of postal addresses, company numbers, phone numbers and email addresses."""
    found = _matching(_ADDRESSES, text)
    for digits in _PHONE.findall(text):
        prefixes = (_COUNTRIES_OF_PREFIXES.get(digits[:length], "") for length in (1, 2, 3))
        found.update(" ".join(prefixes).split())
    return found | {country for host in _EMAIL.findall(text) if (country := of_domain(f"//{host}"))}


def of_area_codes(text: str) -> set[str]:
    """The countries of North American phone numbers. A free number, such as 800, serves all."""
    areas = {area for area in _AREA_CODE.findall(text) if area[0] != "8" or area[1] != area[2]}
    return {
        next((country for country, codes in _AREA_CODES.items() if area in codes), "US")
        for area in areas
    }


def of_tax_words(text: str) -> set[str]:
    return _matching(_TAX_WORDS, text)


def language_of(text: str) -> str | None:
    """The language of a text, among those that tell what a shared sign means."""
    text = text.lower()
    counts = {language: sum(map(text.count, words)) for language, words in _SHOP_WORDS.items()}
    counts["en"] = min(counts["en"], 1)  # Product names and themes bring English everywhere.
    best = max(counts, key=lambda language: (counts[language], language == "en"))
    return best if counts[best] else None


def _matching(patterns: tuple[tuple[str, str, str], ...], text: str) -> set[str]:
    return {
        country
        for countries, words, pattern in patterns
        if any(word in text for word in words.split("|")) and re.search(pattern, text)
        for country in countries.split()
    }


def _iso(country: str) -> str:
    return "GB" if country == "uk" else country.upper()
