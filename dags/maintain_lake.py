"""Packs each site's small files into a few large ones, and deletes what is not history.

It runs daily, beside any crawl or build, and changes no table. Observations are never deleted.

If it fails, its log names each damaged file. That was left as it is, and the rest of the work was
done. Restore the file from a backup.
"""

from airflow.sdk import DAG, CronTriggerTimetable, task
from airflow.sdk.exceptions import AirflowFailException

from pricelake.core.errors import PricelakeError
from pricelake.lake.auto_pull import pulled_home
from pricelake.launcher import names
from pricelake.launcher.dag_options import SCHEDULED, dag_options


@task
def maintain() -> None:
    """Compact the lake, and apply retention."""
    from pricelake import maintenance  # Too slow to import at every parse.

    report = maintenance.maintain(pulled_home())
    print(report)
    try:
        report.check()
    except PricelakeError as error:  # No retry fixes a damaged file.
        raise AirflowFailException(str(error)) from None


with DAG(
    names.MAINTAIN_DAG,
    description="Compact small files, and apply retention",
    doc_md=__doc__,
    schedule=CronTriggerTimetable("30 3 * * *", timezone="UTC"),
    **SCHEDULED,
    **dag_options("maintenance", retry_minutes=10, timeout_hours=12),
) as dag:
    maintain()
