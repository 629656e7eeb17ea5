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
    "$ ＄ dollars": _DOLLARS,
    "£ ￡": "GBP EGP LBP SYP GIP",
    "¥ ￥": "JPY CNY",
    "元": "CNY TWD",
    "kr": "SEK NOK DKK ISK",
    ":-": "SEK NOK DKK",
    "rs ₨ रु रू": "INR PKR LKR NPR MUR SCR",
    "lei": "RON MDL",
    "руб р py6": "RUB BYN",
    "c$": "CAD NIO",
    "fr": "CHF XOF XAF",
    "cfa fcfa": "XOF XAF",
    "dh dhs درهم": "AED MAD",
    "ريال ریال ﷼": "SAR QAR OMR YER IRR",
    "دينار": "KWD JOD BHD IQD TND DZD LYD",
    "pesos": "MXN ARS CLP COP UYU DOP PHP",
    "br": "BYN ETB",
    "bs": "BOB VES",
    "€ euro euros eur евро": "EUR",
    "us$ u$s usd$ $us usd": "USD",
    "ca$ can$ cad$ cdn$ $ca": "CAD",
    "a$ au$ aud$": "AUD",
    "nz$": "NZD",
    "s$ sg$": "SGD",
    "hk$": "HKD",
    "nt$": "TWD",
    "mx$ mex$": "MXN",
    "r$": "BRL",
    "rd$": "DOP",
    "$u": "UYU",
    "e£ egp جنيه ج.م": "EGP",
    "gbp": "GBP",
    "chf sfr": "CHF",
    "zł zl pln": "PLN",
    "kč kc czk": "CZK",
    "ft": "HUF",
    "лв": "BGN",
    "kn": "HRK",
    "km": "BAM",
    "din дин dinara": "RSD",
    "ден": "MKD",
    "lek lekë": "ALL",
    "₽ рублей рубля": "RUB",
    "₴ грн": "UAH",
    "₸ тг тенге": "KZT",
    "сум so'm": "UZS",
    "₺ tl": "TRY",
    "₾ ლარი": "GEL",
    "֏": "AMD",
    "₼": "AZN",
    '₪ ש"ח ש״ח nis': "ILS",
    "₹": "INR",
    "৳ tk": "BDT",
    "රු": "LKR",
    "円": "JPY",
    "rmb": "CNY",
    "₩ ￦ 원": "KRW",
    "₫ đ vnđ": "VND",
    "฿ บาท": "THB",
    "₱ php": "PHP",
    "rp": "IDR",
    "rm": "MYR",
    "ks": "MMK",
    "₮": "MNT",
    "₦": "NGN",
    "₵ gh₵": "GHS",
    "ksh kshs": "KES",
    "tsh": "TZS",
    "ush": "UGX",
    "r": "ZAR",
    "s/": "PEN",
    "q": "GTQ",
    "₡": "CRC",
    "₲ gs": "PYG",
    "د.إ": "AED",
    "ر.س sr": "SAR",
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
    "r q fr ft km kn kc ks br bs gs sr qr bd jd dt da dh din "
    "all amd bam bob cop cup gel mad mop pen sos top"
)
_ALSO_WORDS = frozenset(_UNITS_AND_NAMES.split())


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


def currency_code(
    sign: str | None, *, locale: str | None = None, currency: str | None = None
) -> str | None:
    """The ISO 4217 code of a code or sign. A shared sign that the hints do not settle gives None.

    `locale` may also be a bare country, such as "CA".
    """
    key = _key(sign or "")
    if key.upper() in CURRENCIES and key not in SIGNS:
        return key.upper()
    codes = SIGNS.get(key, ())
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


def is_sign(word: str, *, locale: str | None = None, currency: str | None = None) -> bool:
    """Whether this word, standing beside a number, makes it money."""
    key = _key(word)
    if key in _ALSO_WORDS:
        codes = SIGNS.get(key, (word,))
        return word == "Ft" or currency in codes or home_currency(locale) in codes
    return key in SIGNS or word in CURRENCIES


def _key(sign: str) -> str:
    return "".join(sign.lower().split()).strip(".")
