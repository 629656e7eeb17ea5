"""The arguments that pricelake's DAGs share."""

from datetime import timedelta
from typing import Any

RUN_TYPES = "scheduled", "manual", "operator_triggered", "asset_triggered", "asset_materialization"
"""All but "backfill", since no run can go back to a past day. Airflow's enum of them is private."""
SCHEDULED: dict[str, Any] = {"catchup": False, "allowed_run_types": list(RUN_TYPES)}


def dag_options(tag: str, retry_minutes: int, timeout_hours: int, **more: int) -> dict[str, Any]:
    """`more` adds to the defaults of the DAG's tasks, or overrides them."""
    defaults = {
        "owner": "pricelake",
        "retries": 2,
        "retry_delay": timedelta(minutes=retry_minutes),
        "execution_timeout": timedelta(hours=timeout_hours),
    }
    return {
        "max_active_runs": 1,
        "is_paused_upon_creation": False,
        "tags": {"pricelake", tag},
        "default_args": defaults | more,
    }
