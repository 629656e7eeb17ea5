"""Runs a Great Expectations suite over a data frame, with no project folder and no network."""

import threading
import warnings
from functools import cache
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationValidationResult
from great_expectations.core.batch_definition import BatchDefinition
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations import Expectation, ExpectColumnValuesToNotBeNull

from pricelake.core.errors import PricelakeError
from pricelake.core.text import tidy

_ONE_AT_A_TIME = threading.Lock()  # All frames pass through one batch definition.


def failures(
    suite: gx.ExpectationSuite, frame: pd.DataFrame
) -> list[tuple[Expectation, list[int]]]:
    """Each expectation that fails, in the suite's order, with the indexes of the rows that do."""
    needed = [each for each in suite.expectations if _may_fail(each, frame)]
    read = {column for each in needed for column in _columns(each)}
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        # The library hashes every cell that it is given.
        batch = _batch_definition().get_batch({"dataframe": frame[sorted(read)]})
        # Listing the rows doubles the cost of a check, so only one that fails is asked for them.
        for result_format in ("BOOLEAN_ONLY", "COMPLETE"):
            checked = gx.ExpectationSuite(suite.name, needed)
            outcome = batch.validate(checked, result_format=result_format)
            failed = [result for result in outcome.results if not result.success]
            if not (needed := [result.expectation for result in failed]):
                break
    for result in failed:
        if "unexpected_index_list" not in result.result:
            raise RuntimeError(f"{result.expectation!r} did not run: {result.exception_info}")
    return [(result.expectation, result.result["unexpected_index_list"]) for result in failed]


def outcome(expectation: Expectation, frame: pd.DataFrame) -> ExpectationValidationResult:
    """One expectation's whole result. If it cannot run, the error says why."""
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        batch = _batch_definition().get_batch({"dataframe": frame})
        try:
            result = batch.validate(expectation, result_format="COMPLETE")
        except Exception as error:  # The library raises all kinds.
            raise PricelakeError(tidy(str(error)) or repr(error)) from error
    info = result.exception_info or {}
    for raised in [info] if "raised_exception" in info else info.values():
        if raised["raised_exception"]:
            raise PricelakeError(tidy(raised["exception_message"]))
    return result


def _columns(expectation: Any) -> list[str]:
    column = getattr(expectation, "column", None)
    return [column] if column else [expectation.column_A, expectation.column_B]


def _may_fail(expectation: Any, frame: pd.DataFrame) -> bool:
    """An empty column fails only a check for missing values. Each check has a high fixed cost."""
    column = _columns(expectation)[0]
    return isinstance(expectation, ExpectColumnValuesToNotBeNull) or frame[column].notna().any()


@cache
def _batch_definition() -> BatchDefinition[Any]:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("lake").add_dataframe_asset("frame")
    return asset.add_batch_definition_whole_dataframe("frame")
