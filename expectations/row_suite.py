"""The Great Expectations suite that says what a good row is.

It runs on the frame that sql/rows.sql makes. An expectation's `meta["reason"]` is what quarantine
says of a row that fails it, filled in with that row's columns.
"""

from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from great_expectations import ExpectationSuite
from great_expectations import expectations as gxe

from pricelake.core.currencies import CURRENCIES
from pricelake.core.offer import Availability, Condition

CLOCK_SKEW = timedelta(minutes=10)


def _says(description: str, reason: str) -> dict[str, Any]:
    return {"description": description, "meta": {"reason": reason}}


def row_suite() -> ExpectationSuite:
    expectations = [
        gxe.ExpectColumnValuesToBeNull(
            column="fault", **_says("The row could be read.", "{fault}")
        ),
        gxe.ExpectColumnValuesToNotBeNull(column="name", **_says("It has a name.", "no name")),
        gxe.ExpectColumnValuesToBeBetween(
            column="lowest_amount",
            min_value=0,
            **_says("No amount is negative.", "a negative amount, {lowest_amount:.15g}"),
        ),
        gxe.ExpectColumnPairValuesAToBeGreaterThanB(
            column_A="ceiling",
            column_B="highest_amount",
            ignore_row_if="either_value_is_missing",
            **_says("No amount is absurd.", "an absurd amount, {highest_amount:,.0f}"),
        ),
        gxe.ExpectColumnPairValuesAToBeGreaterThanB(
            column_A="price_max",
            column_B="price",
            or_equal=True,
            ignore_row_if="either_value_is_missing",
            **_says(
                "A range runs from low to high.",
                "price_max {price_max:.15g} is below price {price:.15g}",
            ),
        ),
        gxe.ExpectColumnValuesToBeNull(
            column="price_without_currency",
            **_says(
                "A price has a currency.",
                "a price with no currency (set `currency` in the site file, or --currency)",
            ),
        ),
        gxe.ExpectColumnValuesToBeInSet(
            column="currency",
            value_set=sorted(CURRENCIES),
            **_says("The currency is an ISO 4217 code.", "unknown currency {currency!r:.40}"),
        ),
        gxe.ExpectColumnValuesToBeInSet(
            column="availability",
            value_set=list(get_args(Availability)),
            **_says("The availability is known.", "unknown availability {availability!r:.40}"),
        ),
        gxe.ExpectColumnValuesToBeInSet(
            column="condition",
            value_set=list(get_args(Condition)),
            **_says("The condition is known.", "unknown condition {condition!r:.40}"),
        ),
        gxe.ExpectColumnValuesToMatchRegex(
            column="url",
            regex=r"(?i)^https?://[^\s/?#]+(?:[/?#]|$)",
            **_says("The URL is http or https.", "the URL {url!r:.80} is not a web address"),
        ),
        gxe.ExpectColumnPairValuesToBeEqual(
            column_A="gtin",
            column_B="checked_gtin",
            ignore_row_if="both_values_are_missing",
            **_says("The barcode is a valid GTIN-14.", "{gtin!r:.40} is not a valid GTIN-14"),
        ),
        gxe.ExpectColumnValuesToBeBetween(
            column="epoch",
            max_value=(datetime.now(UTC) + CLOCK_SKEW).timestamp(),
            **_says("It was observed in the past.", "observed in the future, at {time} UTC"),
        ),
        gxe.ExpectColumnValuesToBeBetween(
            column="prices_at_once",
            max_value=1,
            **_says(
                "A file gives an offer one price at a time.",
                "the file gives this offer {prices_at_once:.0f} prices at the same time "
                "(tell the rows apart by sku, variant, seller, condition or observed_at)",
            ),
        ),
    ]
    return ExpectationSuite("observations", expectations=expectations)
