"""The gate: a suite that holds a batch whose rows may each be fine, but whose whole is not.

It runs on the rows of measures.py. An expectation's `meta["reason"]` and advice are filled in with
the columns of a row that fails it.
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


def _expect(column: str, reason: str, *advice: str, **bounds: Any) -> gxe.Expectation:
    """The measure is within its bounds or, with none, absent. A second advice is for imports."""
    kind = gxe.ExpectColumnValuesToBeBetween if bounds else gxe.ExpectColumnValuesToBeNull
    meta = {"reason": reason, "crawl": advice[0], "import": advice[-1]}
    return kind(column=column, meta=meta, **bounds)


def gate_suite(limits: Gate) -> ExpectationSuite:
    low, high = limits.price_ratio
    currency_advice = (
        "Check whether the shop served another country's pages",
        "Check the file's currency column and --currency",
    )
    doubt = "needs a look: {found}", "Read the right price off one page, and teach it: {command}"
    expectations = [
        _expect(
            "blocked",
            "blocked: {blocked}",
            "Wait, raise throttle.delay, or ask the shop for access",
        ),
        _expect(
            "rows",
            "empty: 0 offers were read",
            "Check the site's start_urls, and that its pages still show offers",
            "Check that it is the right file",
            min_value=1,
        ),
        _expect(
            "quarantined_share",
            "{found}",
            "Their reasons are in Data Docs and the quarantine table",
            max_value=0.5,
        ),
        _expect("doubtful_share", *doubt, max_value=0.5),
        _expect("doubtful_rise", *doubt, max_value=1 / 3),
        _expect(
            "size_ratio",
            f"far smaller: {{found}} (gate.min_size_ratio is {limits.min_size_ratio:g})",
            "Check whether the shop was down or changed its links",
            "Check whether the file was cut short, or import it as partial",
            min_value=limits.min_size_ratio,
        ),
        _expect(
            "field_ratio",
            "{field} is missing: {found}",
            "Check whether the shop changed its pages, and the site file's `fields`",
            "Check the file's headers and cells",
            min_value=0.25,
        ),
        _expect(
            "changed_currency_share",
            "the currency changed from {was} to {now} on {changed:,} of {common:,} offers",
            *currency_advice,
            max_value=0.2,
        ),
        _expect(
            "new_currency", "the currency changed from {known} to {new_currency}", *currency_advice
        ),
        _expect(
            "tax_rise",
            "the tax basis differs: {found}",
            "If that is the shop's basis, write `tax_included: {included}` in the site file and "
            "crawl again with --full. If it shows both prices, teach it the other one",
            max_value=1 / 3,
        ),
        _expect(
            "price_ratio",
            f"prices jumped together: {{found}} (gate.price_ratio is {low:g} to {high:g})",
            "Check that the right amount is read, and the site file's `locale`",
            "Check the price column's unit (cents?) and --locale",
            min_value=low,
            max_value=high,
        ),
    ]
    return ExpectationSuite("gate", expectations=expectations)


def is_new_change(reason: str, earlier: list[str]) -> bool:
    """Whether a reason is a change of prices or fields, of a kind that `earlier` did not name."""
    kinds = ("prices jumped together", " is missing: ", "the currency changed", "the tax basis")
    return any(kind in reason and not any(kind in one for one in earlier) for kind in kinds)


def judge(measures: list[Measure], limits: Gate, kind: str) -> list[Check]:
    """One check for each measure of a crawl or import, with the first reason that it fails for."""
    suite = gate_suite(limits)
    columns = [each.configuration.kwargs["column"] for each in suite.expectations]
    frame = pd.DataFrame(measures, columns=columns)
    checks = [Check(measure["check"], measure["found"]) for measure in measures]
    for expectation, rows in reversed(failures(suite, frame)):
        meta = expectation.meta or {}
        for row in rows:
            found, advice = (meta[text].format_map(measures[row]) for text in ("reason", kind))
            checks[row] = Check(checks[row].name, found, advice)
    return checks
