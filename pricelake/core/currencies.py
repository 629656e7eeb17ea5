"""Currencies: the signs that shops write, and which currency a shared sign means."""

from functools import lru_cache

from babel.core import get_global
from babel.numbers import get_territory_currencies, list_currencies

CURRENCIES = frozenset(list_currencies())

_DOLLARS = (
    "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP BRL JMD TTD BBD BSD BZD XCD FJD NAD GYD "
    "BND BMD KYD SRD LRD CUP MOP"
)
_CODES_OF_SIGNS = {
    "$ ＄ ﹩ dollar dollars": _DOLLARS,
    "£ ￡": "GBP EGP LBP SYP GIP",
    "¥ ￥": "JPY CNY",
    "元": "CNY TWD",
    "kr": "SEK NOK DKK ISK",
    "kroner": "NOK DKK",
    "kronor skr": "SEK",
    "nkr": "NOK",
    "dkr": "DKK",
    "krónur ikr": "ISK",
    ":-": "SEK NOK DKK",
    "rs ₨ रु रू rupees": "INR PKR LKR NPR MUR SCR",
    "lei": "RON MDL",
    "лей лея леев": "MDL RON",
    "руб р": "RUB BYN",
    "c$": "CAD NIO",
    "fr": "CHF XOF XAF",
    "cfa fcfa": "XOF XAF",
    "dh dhs dirham dirhams درهم": "AED MAD",
    "ريال ریال ﷼": "SAR QAR OMR YER IRR",
    "دينار": "KWD JOD BHD IQD TND DZD LYD",
    "pesos": "MXN ARS CLP COP UYU DOP PHP",
    "br": "BYN ETB",
    "bs": "BOB VES",
    "€ euro euros eur евро ευρώ": "EUR",
    "us$ u$s u$d u$ $us usd": "USD",
    "ca$ can$ cdn$ $ca": "CAD",
    "a$ au$ $au": "AUD",
    "nz$ $nz": "NZD",
    "s$ sg$": "SGD",
    "hk$": "HKD",
    "nt$": "TWD",
    "mx$ mex$": "MXN",
    "ar$": "ARS",
    "cl$": "CLP",
    "col$": "COP",
    "n$": "NAD",
    "j$": "JMD",
    "tt$": "TTD",
    "ec$": "XCD",
    "fj$": "FJD",
    "bz$": "BZD",
    "r$ reais": "BRL",
    "rd$": "DOP",
    "$u": "UYU",
    "e£ egp le l.e جنيه ج.م": "EGP",
    "gbp": "GBP",
    "chf sfr": "CHF",
    "zł zl złotych pln": "PLN",
    "kč kc czk": "CZK",
    "ft forint": "HUF",
    "лв лева": "BGN",
    "kn": "HRK",
    "km": "BAM",
    "din дин dinara": "RSD",
    "ден": "MKD",
    "lek lekë": "ALL",
    "₽ рублей рубля": "RUB",
    "₴ грн гривень гривен grn": "UAH",
    "₸ тг тнг тенге": "KZT",
    "сум сўм so'm": "UZS",
    "сом": "KGS",
    "₺ tl": "TRY",
    "₾ ლარი": "GEL",
    "֏ դր դրամ": "AMD",
    "₼": "AZN",
    '₪ ש"ח ש״ח שח nis': "ILS",
    "₹": "INR",
    "৳ tk টাকা": "BDT",
    "රු": "LKR",
    "円": "JPY",
    "rmb": "CNY",
    "₩ ￦ 원": "KRW",
    "₫ đ vnđ đồng": "VND",
    "฿ บาท baht": "THB",
    "₱ php": "PHP",
    "rp": "IDR",
    "rm": "MYR",
    "ks": "MMK",
    "₮": "MNT",
    "₭": "LAK",
    "៛": "KHR",
    "₦": "NGN",
    "₵ gh₵ gh¢": "GHS",
    "ksh kshs": "KES",
    "tsh": "TZS",
    "ush": "UGX",
    "r": "ZAR",
    "s/": "PEN",
    "q": "GTQ",
    "₡": "CRC",
    "₲ gs": "PYG",
    "د.إ": "AED",
    "ر.س رس sr \u20c1": "SAR",
    "ر.ق qr": "QAR",
    "ر.ع": "OMR",
    "د.ك kd": "KWD",
    "د.ب bd": "BHD",
    "د.أ د.ا jd": "JOD",
    "د.ت dt": "TND",
    "د.ج دج da": "DZD",
    "د.م": "MAD",
}
SIGNS = {
    sign: tuple(codes.split()) for signs, codes in _CODES_OF_SIGNS.items() for sign in signs.split()
}
"""Lower-case signs, each with the currencies that it can mean."""

# Beside a number these are more often a unit, a word or a model name: "6 ft", "AMD 7600".
_UNITS_AND_NAMES = (
    "r q fr ft km kn kc ks br bs gs sr qr bd jd dt da dh din le "
    "all amd bam bob cop cup gel mad mop pen sos top"
)
_OF_THIS_CENTURY = {
    code
    for history in get_global("territory_currencies").values()
    for code, _, end, is_tender in history
    if is_tender and (not end or end[0] >= 2000)
}
_ALSO_WORDS = frozenset(_UNITS_AND_NAMES.split()) | (
    {code.lower() for code in CURRENCIES - _OF_THIS_CENTURY} - SIGNS.keys()  # "ARM 64"
)


def checked_currency(code: str) -> str:
    """A code that a user wrote, in upper case."""
    if code.upper() not in CURRENCIES:
        raise ValueError(f"{code!r} is not an ISO 4217 code. Write one such as USD or EUR.")
    return code.upper()


@lru_cache(maxsize=512)
def home_currency(place: str | None) -> str | None:
    """The currency of a country ("CH"), or of where a locale is mostly used ("de_CH", "sv")."""
    if not place:
        return None
    language, *rest = place.replace("-", "_").split("_")
    if language.isupper() and not rest:
        country = language
    else:
        likely = get_global("likely_subtags").get(language.lower(), "")
        country = next((part for part in rest if len(part) == 2), likely.rpartition("_")[2])
    return next(iter(get_territory_currencies(country.upper())), None)


@lru_cache(maxsize=512)
def meanings(sign: str | None) -> tuple[str, ...]:
    """The currencies that a sign or code can mean."""
    key = _key(sign or "")
    code = key.strip("$").upper()  # "NZD$"
    return SIGNS.get(key) or ((code,) if code in CURRENCIES else ())


def currency_code(
    sign: str | None, *, locale: str | None = None, currency: str | None = None
) -> str | None:
    """The ISO 4217 code of a code or sign. A shared sign that the hints do not settle gives None.

    `locale` may also be a bare country, such as "CA".
    """
    codes = meanings(sign)
    if len(codes) == 1:
        return codes[0]
    if hinted := next((code for code in (currency, home_currency(locale)) if code in codes), None):
        return hinted
    if "GBP" in codes:
        return "GBP"
    # Where the money is not a dollar, "$" is the US one. Spanish alone does not say where that is.
    if "USD" in codes and locale and locale != "es":
        return "USD"
    return None


def is_also_word(sign: str) -> bool:
    """Whether this is a sign only where its currency is at home."""
    return _key(sign) in _ALSO_WORDS


def is_sign(word: str, *, locale: str | None = None, currency: str | None = None) -> bool:
    """Whether this word, standing beside a number, makes it money."""
    key = _key(word)
    if key in _ALSO_WORDS:
        codes = SIGNS.get(key, (word,))
        return word == "Ft" or currency in codes or home_currency(locale) in codes
    return key in SIGNS or word.removesuffix("$") in CURRENCIES


def _key(sign: str) -> str:
    return "".join(sign.lower().split()).strip(".")
