"""Triggers the demo's crawls, and follows them through the build."""

import sys
from datetime import UTC, datetime

from pricelake.core.errors import PricelakeError
from pricelake.launcher import names
from pricelake.launcher.local_airflow import Airflow

_TIMEOUT_SECONDS = 600


def say(progress: str) -> None:
    print(progress, file=sys.stderr)


def run_dags(airflow: Airflow, sites: list[str]) -> None:
    dag_ids = {names.crawl_dag(site) for site in sites}
    began = datetime.now(UTC).isoformat()
    shown = set()

    def are_parsed() -> bool:
        return dag_ids <= {dag["dag_id"] for dag in airflow.get("dags")["dags"]}

    def have_ended() -> bool:
        is_idle = airflow.is_idle()  # Asked first, so that no task ends unseen.
        ended = airflow.get(
            "dags/~/dagRuns/~/taskInstances", end_date_gte=began, order_by="end_date", limit=100
        )
        for task in ended["task_instances"]:
            label = f"{task['dag_id']}: {task['task_id']}"
            if task["state"] in ("failed", "up_for_retry"):
                log = "dag_id={dag_id}/run_id={dag_run_id}/task_id={task_id}".format_map(task)
                logs = airflow.home.airflow / "logs"
                raise PricelakeError(f"{label} failed. Its log is in {logs / log}.")
            if task["state"] == "success" and task["id"] not in shown:
                shown.add(task["id"])
                say(f"  {label} ({task['duration']:.1f} s)")
        return is_idle

    airflow.wait("the DAGs to be parsed", are_parsed, _TIMEOUT_SECONDS)
    for dag_id in (names.BUILD_DAG, *sorted(dag_ids)):
        airflow.unpause(dag_id)  # Someone may have paused it since the last demo.
    for dag_id in sorted(dag_ids):
        airflow.post(f"dags/{dag_id}/dagRuns", logical_date=None, conf={"full": True})
    airflow.wait("the DAG runs to end", have_ended, _TIMEOUT_SECONDS)
