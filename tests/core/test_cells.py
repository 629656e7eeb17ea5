from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from pricelake.core.tables import amounts, dates

LOCALES = st.sampled_from(["en_US", "en_GB", "en_IN", "de_DE", "de_CH", "fr_FR", "pt_BR", "sv_SE"])


# Babel itself misgroups 10**9 in de_CH.
@given(st.decimals(0, 10**9 - 1, places=3), LOCALES)
def test_a_number_reads_back_as_its_locale_writes_it(number, locale):
    meanings = amounts.meanings(format_decimal(number, locale=locale))
    assert meanings[amounts.decimal_mark(locale)].number == number


@given(st.dates(date(2000, 1, 1), date(2030, 1, 1)), LOCALES, st.sampled_from(["short", "medium"]))
def test_a_date_reads_back_as_its_locale_writes_it(day, locale, width):
    meanings = dates.meanings(format_date(day, width, locale), locale)
    assert meanings[dates.date_order(locale)].date() == day


@given(st.text("0123456789.,-+/:' eETZMar$€", max_size=24) | st.text())
def test_any_text_gives_finite_amounts_and_utc_times_or_nothing(text):
    assert all(amount.number.is_finite() for amount in amounts.meanings(text).values())
    assert all(time.tzinfo == UTC for time in dates.meanings(text, None).values())


@pytest.mark.parametrize(
    ("text", "number"),
    [("Rs.500", "500"), (".5", "0.5"), ("12,-", "12"), ("1.2E+3", "1200"), ("0,125", "0.125")],
)
def test_amounts_with_one_meaning(text, number):
    assert {amount.number for amount in amounts.meanings(text).values()} == {Decimal(number)}


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-02T14:00:00+02:00",
        "2024/03/02 12:00",
        "March 2, 2024 12:00 PM",
        "Sat, 02 Mar 2024 14:00:00 GMT+2",
        "2-Mar-24 12:00",
        "45353.5",
        "1709380800",
        "1709380800000",
    ],
)
def test_times_with_one_meaning(text):
    assert set(dates.meanings(text, None).values()) == {datetime(2024, 3, 2, 12, tzinfo=UTC)}


@pytest.mark.parametrize(
    "text", ["March 2024", "2024", "12:30", "31/02/2024", "2 Mar 2024 9:00 IST"]
)
def test_what_is_no_certain_time(text):
    assert dates.meanings(text, None) == {}
