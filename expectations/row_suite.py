"""The Great Expectations suite that says what a good row is.

It runs on the frame that sql/rows.sql makes. An expectation's `meta["reason"]` is what quarantine
says of a row that fails it, filled in with that row's columns.
"""

from datetime import UTC, datetime
from functools import partial
from typing import get_args

from great_expectations import ExpectationSuite
from great_expectations import expectations as gxe

from pricelake.core.currencies import CURRENCIES
from pricelake.core.offer import Availability, Condition, PriceCondition
from pricelake.lake.clock import SKEW

# With no flag for the whole, pandas leaves it to Arrow, whose own \s is only ASCII.
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
_HTTP_URL = rf"^(?i:https?)://[^{_SPACES}/?#]+(?:[/?#]|\n?$)"


def row_suite() -> ExpectationSuite:
    latest = (datetime.now(UTC) + SKEW).timestamp()
    is_greater = partial(
        gxe.ExpectColumnPairValuesAToBeGreaterThanB, ignore_row_if="either_value_is_missing"
    )
    rules: dict[str, tuple[gxe.Expectation, str]] = {
        "The row was read, and its price is not in doubt.": (
            gxe.ExpectColumnValuesToBeNull(column="fault"),
            "{fault}",
        ),
        "It has a name.": (gxe.ExpectColumnValuesToNotBeNull(column="name"), "no name"),
        "No amount is negative.": (
            gxe.ExpectColumnValuesToBeBetween(column="lowest_amount", min_value=0),
            "a negative amount, {lowest_amount:.15g}",
        ),
        "No amount is absurd.": (
            is_greater(column_A="ceiling", column_B="highest_amount"),
            "an absurd amount, {highest_amount:,.0f}",
        ),
        "A range runs from low to high.": (
            is_greater(column_A="price_max", column_B="price", or_equal=True),
            "price_max {price_max:.15g} is below price {price:.15g}",
        ),
        "A price has a currency.": (
            gxe.ExpectColumnValuesToBeNull(column="price_without_currency"),
            "a price with no currency (set `currency` in the site file, or --currency)",
        ),
        "The currency is an ISO 4217 code.": _one_of("currency", sorted(CURRENCIES)),
        "The availability is known.": _one_of("availability", list(get_args(Availability))),
        "The condition is known.": _one_of("condition", list(get_args(Condition))),
        "The price's condition is known.": _one_of(
            "price_condition", list(get_args(PriceCondition))
        ),
        "The URL is http or https.": (
            gxe.ExpectColumnValuesToMatchRegex(column="url", regex=_HTTP_URL),
            "{url!r:.80} is not an http(s) URL",
        ),
        "The barcode is a valid GTIN-14.": (
            gxe.ExpectColumnPairValuesToBeEqual(
                column_A="gtin", column_B="checked_gtin", ignore_row_if="both_values_are_missing"
            ),
            "{gtin!r:.40} is not a valid GTIN-14",
        ),
        "It was observed in the past.": (
            gxe.ExpectColumnValuesToBeBetween(column="epoch", max_value=latest),
            "observed in the future, at {observed_at:%Y-%m-%d %H:%M} UTC",
        ),
        "A file gives an offer one price at a time.": (
            gxe.ExpectColumnValuesToBeBetween(column="prices_at_once", max_value=1),
            "the file gives this offer {prices_at_once:.0f} prices at the same time "
            "(tell the rows apart by sku, variant, seller, condition or observed_at)",
        ),
    }
    for description, (expectation, reason) in rules.items():
        expectation.description, expectation.meta = description, {"reason": reason}
    return ExpectationSuite("observations", expectations=[each for each, _ in rules.values()])


def _one_of(column: str, values: list[str]) -> tuple[gxe.Expectation, str]:
    expectation = gxe.ExpectColumnValuesToBeInSet(column=column, value_set=values)
    return expectation, f"unknown {column} {{{column}!r:.40}}"
