"""The gate: a suite that holds a batch whose rows may each be fine, but whose whole is not.

It runs on the rows of measures.py. An expectation's `meta["reason"]` is filled in with the columns
of a row that fails it.
"""

from typing import Any, NamedTuple

import pandas as pd
from great_expectations import ExpectationSuite
from great_expectations import expectations as gxe

from pricelake.config.sites import Gate
from pricelake.expectations.measures import Measure
from pricelake.expectations.runner import failures


class Check(NamedTuple):
    name: str
    found: str
    advice: str | None = None
    """What to do. Only a check that holds the batch has any."""

    @property
    def reason(self) -> str | None:
        return f"{self.found}. {self.advice}" if self.advice else None


def _holds(reason: str, after_crawl: str, after_import: str | None = None) -> dict[str, Any]:
    return {"reason": reason, "crawl": after_crawl, "import": after_import or after_crawl}


def gate_suite(limits: Gate) -> ExpectationSuite:
    low, high = limits.price_ratio
    currency_advice = (
        "Check whether the shop served another country's pages",
        "Check the file's currency column and --currency",
    )
    expectations = [
        gxe.ExpectColumnValuesToBeNull(
            column="blocked",
            meta=_holds(
                "blocked: {blocked}", "Wait, raise throttle.delay, or ask the shop for access"
            ),
        ),
        gxe.ExpectColumnValuesToBeBetween(
            column="rows",
            min_value=1,
            meta=_holds(
                "empty: 0 offers were read",
                "Check the site's start_urls, and that its pages still show offers",
                "Check that it is the right file",
            ),
        ),
        gxe.ExpectColumnValuesToBeBetween(
            column="quarantined_share",
            max_value=0.5,
            meta=_holds("{found}", "Their reasons are in Data Docs and the quarantine table"),
        ),
        gxe.ExpectColumnValuesToBeBetween(
            column="size_ratio",
            min_value=limits.min_size_ratio,
            meta=_holds(
                f"far smaller: {{found}} (gate.min_size_ratio is {limits.min_size_ratio:g})",
                "Check whether the shop was down or changed its links",
                "Check whether the file was cut short, or import it as partial",
            ),
        ),
        gxe.ExpectColumnValuesToBeBetween(
            column="field_ratio",
            min_value=0.25,
            meta=_holds(
                "{field} is missing: {found}",
                "Check whether the shop changed its pages, and the site file's `fields`",
                "Check the file's headers and cells",
            ),
        ),
        gxe.ExpectColumnValuesToBeBetween(
            column="changed_currency_share",
            max_value=0.2,
            meta=_holds(
                "the currency changed from {changed_from} to {changed_to} "
                "on {changed:,} of {common:,} offers",
                *currency_advice,
            ),
        ),
        gxe.ExpectColumnValuesToBeNull(
            column="new_currency",
            meta=_holds(
                "the currency changed from {known_currencies} to {new_currency}", *currency_advice
            ),
        ),
        gxe.ExpectColumnValuesToBeBetween(
            column="price_ratio",
            min_value=low,
            max_value=high,
            meta=_holds(
                f"prices jumped together: {{found}} (gate.price_ratio is {low:g} to {high:g})",
                "Check that the right amount is read, and the site file's `locale`",
                "Check the price column's unit (cents?) and --locale",
            ),
        ),
    ]
    return ExpectationSuite("gate", expectations=expectations)


def judge(measures: list[Measure], limits: Gate, kind: str) -> list[Check]:
    """One check for each measure of a crawl or import, with the first reason that it fails for."""
    suite = gate_suite(limits)
    columns = [each.configuration.kwargs["column"] for each in suite.expectations]
    frame = pd.DataFrame(measures, columns=columns)
    checks = [Check(measure["check"], measure["found"]) for measure in measures]
    for expectation, rows in reversed(failures(suite, frame)):
        meta = expectation.meta or {}
        for row in rows:
            checks[row] = Check(
                checks[row].name, meta["reason"].format_map(measures[row]), meta[kind]
            )
    return checks
