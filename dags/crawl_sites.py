"""One DAG for each site: crawl, validate, and tell the build DAG."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from textwrap import indent

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import (
    DAG,
    Asset,
    Connection,
    Param,
    get_current_context,
    get_parsing_context,
    task,
)
from airflow.sdk.exceptions import (
    AirflowFailException,
    AirflowSkipException,
    DownstreamTasksSkipped,
)
from pricelake_timetable import SiteTimetable

from pricelake import pipeline
from pricelake.config.schedule import Schedule
from pricelake.config.site_files import load_site, read_site, site_files
from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError
from pricelake.lake.auto_pull import pulled_home
from pricelake.lake.home import Home
from pricelake.launcher import names
from pricelake.launcher.connections import export_secrets
from pricelake.launcher.dag_options import SCHEDULED, dag_options

SHARD_PREFIX = "shard_"
ENDED = ("success", "failed", "skipped")
DOCS = """
Crawls **{site}** and checks the batch. `{build}` then publishes it. The crawl starts from:

{start_urls}

- **To crawl now**, trigger this DAG, at any hour. Tick *Full crawl* to walk the whole site.
- **If `crawl` fails**, its log names the cause. It is tried three times.
- **If `validate` fails**, the gate held the batch, and the last good data stays. The log says why
  and gives the batch id. If the batch is right after all, trigger `{build}` with *Accept*.
- **To change the schedule**, open **Browse > Prices**, then **Sites**, and edit the site.
"""


def is_too_late(site: Site) -> bool:
    """A run can start late, behind the pool or after downtime."""
    is_scheduled = get_current_context()["dag_run"].run_type == "scheduled"
    return is_scheduled and not site.schedule.allows(datetime.now(UTC))


def task_states() -> dict[str, str | None]:
    ti = get_current_context()["ti"]
    return dict(ti.get_task_states(ti.dag_id, run_ids=[ti.run_id]).get(ti.run_id, {}))


def shard_numbers(site: Site) -> range:
    """With no Redis to meet in, the crawl fetches everything itself."""
    return range(1, site.shards if os.environ.get("PRICELAKE_REDIS_URL") else 1)


def crawl_dag(name: str, schedule: Schedule, start_urls: list[str], shards: Iterable[int]) -> DAG:
    """Its tasks read the site file themselves, once they have pulled the newest."""

    @task(pool=names.CRAWL_POOL, execution_timeout=timedelta(days=2), priority_weight=5)
    def crawl() -> str:
        """Fetch the site's offers into a new batch."""
        context, home = get_current_context(), pulled_home()
        site = load_site(home, name)
        # A retry is never skipped, because that would hide the failure before it.
        if context["ti"].try_number == 1 and is_too_late(site):
            raise AirflowSkipException(f"It is too late for this run: {site.schedule}.")
        export_secrets(Connection.get, home, site)
        return pipeline.crawl(home, name, full=context["params"]["full"])

    # A sensor, which holds no slot while the crawl waits for its turn or for its next try.
    @task.sensor(
        pool=names.SHARD_POOL,
        mode="reschedule",
        poke_interval=20,
        execution_timeout=timedelta(days=2),
    )
    def shard(number: int) -> bool:
        """Fetch a share of the site's pages, whenever the crawl runs."""
        home = pulled_home()
        state = task_states().get("crawl")
        if state == "running" or (state == "queued" and not is_too_late(load_site(home, name))):
            export_secrets(Connection.get, home, load_site(home, name))
            pipeline.crawl_shard(home, name, number)
            # A crawl that still runs is storing its batch.
            return task_states().get("crawl") in ("running", *ENDED)
        if state in ENDED:
            raise AirflowSkipException("The crawl is over.")
        return False

    # Ahead of waiting crawls, so that a finished one is published without delay.
    @task(priority_weight=10)
    def validate(batch_id: object) -> None:
        """Quarantine bad rows, and fail if the gate holds the batch."""
        try:
            pipeline.validate(pulled_home(), str(batch_id))
        except pipeline.BatchHeld as held:
            in_the_ui = f"Or trigger {names.BUILD_DAG} with that id as Accept."
            raise AirflowFailException(f"{held}\n{in_the_ui}") from None

    @task(outlets=[Asset(names.BATCHES_ASSET)], priority_weight=10, trigger_rule="all_done")
    def announce() -> None:
        """Ask for a build. A held or failed batch needs one too, to show in `site_health`."""
        # A shard that still waited for its pool would hold up the site's next run.
        if task_ids := [task_id for task_id in task_states() if task_id.startswith(SHARD_PREFIX)]:
            raise DownstreamTasksSkipped(tasks=task_ids)  # type: ignore[no-untyped-call]

    listed = indent("\n".join(start_urls), "    ")
    with DAG(
        names.crawl_dag(name),
        description=f"Crawl {name} and check the batch",
        doc_md=DOCS.format(site=name, build=names.BUILD_DAG, start_urls=listed),
        schedule=SiteTimetable(schedule),
        params={
            "full": Param(
                False,
                type="boolean",
                title="Full crawl",
                description="Walk the whole site, not only what is worth a request.",
            )
        },
        **SCHEDULED,
        **dag_options("crawl", retry_minutes=2, timeout_hours=1),
    ) as dag:
        # A run takes its state from its last tasks, so `end` passes a failure on. A teardown
        # would do that too, but Airflow turns a run that has one green when it is marked Failed.
        validate(crawl()) >> [announce(), EmptyOperator(task_id="end")]
        for number in shards:
            shard.override(task_id=f"{SHARD_PREFIX}{number}")(number)
    return dag


def crawl_dags(home: Home) -> list[DAG]:
    dag_id, task_id = get_parsing_context()
    if dag_id and task_id:
        # A worker needs only the task that it is to run, and may not have the site file yet.
        shards = [int(number) for number in re.findall(rf"^{SHARD_PREFIX}(\d+)$", task_id)]
        return [crawl_dag(dag_id.removeprefix(names.crawl_dag("")), Schedule(), [], shards)]
    sites = []
    for name, path in site_files(home).items():
        with suppress(PricelakeError):  # check_site_files.py shows it in the UI.
            sites.append(read_site(path, name))
    return [
        crawl_dag(site.name, site.schedule, site.start_urls, shard_numbers(site))
        for site in sites
        if site.start_urls
    ]


globals().update({dag.dag_id: dag for dag in crawl_dags(Home())})
