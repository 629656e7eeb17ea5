"""Triggers the demo's crawls, and follows them through the build."""

from collections.abc import Callable
from datetime import UTC, datetime

from pricelake.core.errors import PricelakeError
from pricelake.launcher import names
from pricelake.launcher.local_airflow import Airflow

_TIMEOUT_SECONDS = 600


def run_dags(airflow: Airflow, sites: list[str], say: Callable[[str], None]) -> None:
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
                log = (
                    f"dag_id={task['dag_id']}/run_id={task['dag_run_id']}/task_id={task['task_id']}"
                )
                raise PricelakeError(
                    f"{label} failed. Its log is in {airflow.home.airflow / 'logs' / log}."
                )
            if task["state"] == "success" and task["id"] not in shown:
                shown.add(task["id"])
                say(f"  {label} ({task['duration']:.1f} s)")
        return is_idle

    airflow.wait("the DAGs to be parsed", are_parsed, _TIMEOUT_SECONDS)
    for dag_id in (names.BUILD_DAG, *sorted(dag_ids)):
        airflow.unpause(dag_id)  # Someone may have paused it since the last demo.
    for dag_id in sorted(dag_ids):
        airflow.trigger(dag_id, full=True)
    airflow.wait("the DAG runs to end", have_ended, _TIMEOUT_SECONDS)
