"""Does the long work that someone asks for in the web pages, such as an import or `teach`.

The pages trigger it, and show its progress under **Activity**. The run's note says what it is for.
"""

from contextlib import suppress
from datetime import timedelta

from airflow.sdk import DAG, Asset, Connection, Param, get_current_context, task
from airflow.sdk.exceptions import (
    AirflowFailException,
    AirflowNotFoundException,
    AirflowSkipException,
)

from pricelake.config.site_files import load_site
from pricelake.core.errors import PricelakeError
from pricelake.lake.auto_pull import pulled_home
from pricelake.launcher import names
from pricelake.launcher.connections import export_secrets
from pricelake.launcher.dag_options import dag_options


@task(execution_timeout=timedelta(days=2))
def run_job() -> bool:
    """Run the job's command, and say whether it published a build."""
    from pricelake import job_runner
    from pricelake.lake import generations, jobs

    home = pulled_home()
    before = generations.current(home.lake)
    job_id = get_current_context()["params"]["job"]
    # A command may fetch pages, with the settings' proxy or for a site that it names.
    with suppress(PricelakeError, AirflowNotFoundException):
        export_secrets(Connection.get, home)
    for word in queued.command if (queued := jobs.find(home.lake, job_id)) else ():
        with suppress(PricelakeError, AirflowNotFoundException):
            export_secrets(Connection.get, home, load_site(home, word))
    try:
        job = job_runner.run(home, job_id)
    except PricelakeError as error:
        raise AirflowFailException(str(error)) from None
    # Every user of Airflow can read this log, and a command's output may show costs.
    print(f"Its output is at {names.PAGES_PATH}/jobs/{job.id}")
    if job.state == "failed":
        raise AirflowFailException("The command failed.")
    return generations.current(home.lake) != before


@task(outlets=[Asset(names.WAREHOUSE_ASSET)])
def announce(has_built: object) -> None:
    """Tell the DAGs that wait for a new warehouse."""
    if not has_built:
        raise AirflowSkipException("The warehouse has not changed.")


options = dag_options("web", retry_minutes=1, timeout_hours=1, priority_weight=10)
options["max_active_runs"] = 2  # So that a long import does not hold up every other job.
with DAG(
    names.JOBS_DAG,
    description="Do the work that is asked for in the web pages",
    doc_md=__doc__,
    schedule=None,
    params={"job": Param("", type="string", title="Job", description="The pages fill this in.")},
    **options,
) as dag:
    announce(run_job())
