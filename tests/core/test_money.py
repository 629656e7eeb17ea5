import random
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from pricelake.core.currencies import CURRENCIES, SIGNS
from pricelake.core.money import (
    MAX_AMOUNT,
    currency_code,
    find_money,
    in_minor_units,
    markup_amount,
    parse_amount,
    parse_money,
)


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("2.349,50\u00a0€", "2349.50", "EUR"),
        ("CHF 2’450.–", "2450", "CHF"),
        ("12 400,- Kč", "12400", "CZK"),
        ("₹1,24,999", "124999", "INR"),
        ("Rp 150.000", "150000", "IDR"),
        ("KD 12.500", "12.5", "KWD"),
        ("R$ 1.099,90", "1099.90", "BRL"),
        ("US $7.25", "7.25", "USD"),
        ("$40 CAD", "40", "CAD"),
        ("19€99", "19.99", "EUR"),
        ("1,980円", "1980", "JPY"),
        ("٢٥٠ ر.س", "250", "SAR"),
        ("£.99", "0.99", "GBP"),
        ("Rs.450", "450", None),
        ("3 shirts for £25", "25", "GBP"),
        ("Size 10 £49", "49", "GBP"),
        ("Was £80 Now £55", "55", "GBP"),
        ("12 to 30 €", "12", "EUR"),
        ("-20% 16,00 €", "16", "EUR"),
        ("AMD 7600 for €210", "210", "EUR"),
        ("0.125", "0.125", None),
        ("ARM 64 board, €35", "35", "EUR"),
        ("R 1 299,00", "1299", "ZAR"),
        ("EOS R 50", "50", None),
        ("N$ 45", "45", "NAD"),
        ("Mex$ 300", "300", "MXN"),
        ("NZD$ 40", "40", "NZD"),
        ("U$D 40", "40", "USD"),
        ("$40 mxn", "40", "MXN"),
        ("$5 cup", "5", None),
        ("19,99 $ AU", "19.99", "AUD"),
        ("1.299,00 TL", "1299", "TRY"),
        ("500 грн.", "500", "UAH"),
        ("499 kronor", "499", "SEK"),
    ],
)
def test_money_is_read_as_it_is_written(text, amount, currency):
    money = parse_money(text)
    assert (money.amount, money.currency) == (Decimal(amount), currency)


@pytest.mark.parametrize("text", [None, "", "Call us", "30% off", "24.12.2026", "1.2.3", "9" * 20])
def test_text_with_no_amount(text):
    assert parse_amount(text) is None


@pytest.mark.parametrize(
    ("text", "locale", "amount"),
    [
        ("1.299", None, "1299"),
        ("1.299", "de_DE", "1299"),
        ("1.299", "en_US", "1.299"),
        ("1,799 €", "de_DE", "1.799"),
        ("€1.299", "en_US", "1299"),
        ("12,50", "en_US", "12.5"),
        ("1.299", "not a locale", "1299"),
    ],
)
def test_a_locale_settles_three_digits_after_a_mark(text, locale, amount):
    assert parse_amount(text, locale=locale) == Decimal(amount)


@pytest.mark.parametrize(
    ("sign", "hints", "code"),
    [
        ("$", {}, None),
        ("$", {"currency": "AUD", "locale": "en_US"}, "AUD"),
        ("$", {"locale": "fr_CA"}, "CAD"),
        ("$", {"locale": "en_GB"}, "USD"),
        ("$", {"locale": "es"}, None),
        ("kr", {"currency": "EUR"}, None),
        ("kr.", {"locale": "da"}, "DKK"),
        ("Rs", {"locale": "PK"}, "PKR"),
        ("лей", {}, None),
        ("леев", {"locale": "ru_MD"}, "MDL"),
        ("Lei", {"locale": "ro"}, "RON"),
        ("¥", {"locale": "en"}, None),
        ("€", {"currency": "USD"}, "EUR"),
        ("usd", {}, "USD"),
        ("points", {"currency": "USD"}, None),
    ],
)
def test_a_shared_sign_needs_evidence(sign, hints, code):
    assert currency_code(sign, **hints) == code


@pytest.mark.parametrize(
    ("value", "amount"),
    [
        ("25.000", Decimal(25)),
        (19.9, Decimal("19.9")),
        ("1.299,00 €", Decimal(1299)),
        ("1,299.00", Decimal(1299)),
        *((bad, None) for bad in (True, -5, "-5", float("nan"), float("inf"), [], "1e9")),
    ],
)
def test_markup_has_a_decimal_dot(value, amount):
    assert markup_amount(value) == amount


@given(
    st.decimals("0.01", "99999999", places=2),
    st.sampled_from(
        [
            ("en_US", "USD"),
            ("de_DE", "EUR"),
            ("fr_FR", "EUR"),
            ("de_CH", "CHF"),
            ("en_IN", "INR"),
            ("sv_SE", "SEK"),
            ("pt_BR", "BRL"),
            ("pl_PL", "PLN"),
            ("ru_RU", "RUB"),
            ("tr_TR", "TRY"),
            ("en", "KWD"),
        ]
    ),
)
def test_what_a_locale_writes_is_read_back(amount, market):
    locale, currency = market
    money = parse_money(format_currency(amount, currency, locale=locale), locale=locale)
    assert (money.amount, money.currency) == (amount, currency)


@pytest.mark.parametrize("sign", SIGNS)
def test_every_sign_is_read_on_one_side_of_an_amount(sign):
    code = SIGNS[sign][0]
    forms = [form for one in (sign, sign.upper()) for form in (f"{one} 250", f"250 {one}")]
    found = [parse_money(form, currency=code) for form in forms]
    assert code in CURRENCIES
    assert any(one.sign and (one.amount, one.currency) == (250, code) for one in found)


@given(st.text() | st.text("0123456789.,' €$-%kr"))
def test_any_text_gives_amounts_that_can_be_stored(text):
    assert all(0 <= money.amount < MAX_AMOUNT for money in find_money(text))


@pytest.mark.parametrize(
    ("stated", "currency", "rounded"),
    [
        ("85.600000000000009", "EUR", "85.60"),
        ("19.989999771118164", None, "19.99"),
        ("12.396694", "EUR", "12.40"),
        ("0.826446", "EUR", "0.83"),
        ("1818.181818", "JPY", "1818"),
        ("12.396694", "KWD", "12.397"),
        ("1.759", "EUR", "1.759"),
        ("1.7590000000000001", "EUR", "1.759"),
        ("0.0125", "USD", "0.0125"),
        ("0.004132", "USD", "0.0041"),
        ("48", "USD", "48"),
        ("-5", "USD", "-5"),
        ("1E+400", "USD", "1E+400"),
    ],
)
def test_in_minor_units(stated, currency, rounded):
    assert str(in_minor_units(Decimal(stated), currency)) == rounded


def test_a_price_outlasts_being_a_float():
    dice = random.Random(12)
    for _ in range(500):
        price = Decimal(dice.randint(1, 10**8)).scaleb(-dice.choice([0, 2, 3]))
        assert in_minor_units(Decimal(f"{float(price):.17f}"), "EUR") == price
