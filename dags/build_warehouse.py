"""Builds the warehouse from every checked batch in the lake, and publishes it.

It runs when a crawl ends, and each UTC midnight so that stale prices expire. Batches that land
during a build share the next one. With nothing new, its tasks are skipped. At midnight and by
hand, it first loads the exchange rates of `rates_feed`, if that is set. If settings.yaml has
`postgres`, the task `sync` then loads the marts into that connection's database.

On a cluster, the steps are mapped over parts of the lake, so that they spread over the workers and
a lost worker costs only its part. On one machine, or with few offers, `match` and `build_marts` do
the work of the tasks between them, which are then skipped.

Trigger it by hand to:

- **accept** a held batch that was right after all;
- **retract** a published batch that was wrong;
- make a **full build**, from the lake alone.

A batch's id is in the log of its `validate` task, and in the `batches` table.
"""

import os
from contextlib import suppress
from typing import Any

from airflow.sdk import (
    DAG,
    Asset,
    AssetOrTimeSchedule,
    Connection,
    CronTriggerTimetable,
    Param,
    chain,
    get_current_context,
    task,
)
from airflow.sdk.exceptions import (
    AirflowFailException,
    AirflowNotFoundException,
    AirflowSkipException,
)

from pricelake import pipeline
from pricelake.core.errors import PricelakeError
from pricelake.lake.auto_pull import pulled_home
from pricelake.launcher import names
from pricelake.launcher.connections import export_secrets
from pricelake.launcher.dag_options import SCHEDULED, dag_options
from pricelake.postgres import urls

_TASKS_AT_ONCE = int(os.environ.get("PRICELAKE_BUILD_TASKS") or 1)


def _spread(build_id: object, step: str) -> list[int]:
    """A step's parts, if they are to be a task each."""
    parts = pipeline.build_parts(pulled_home(), str(build_id), step) if _TASKS_AT_ONCE > 1 else []
    return parts if len(parts) > 1 else []


@task
def start_build() -> list[int] | list[None]:
    """Record any decision, fix which batches this build takes, and deal out their sites."""
    home, params = pulled_home(), get_current_context()["params"]
    try:
        pipeline.decide(home, accept=params["accept"] or None, retract=params["retract"] or None)
    except PricelakeError as error:  # No retry fixes a mistyped id.
        raise AirflowFailException(str(error)) from None
    # A batch whose run died before `validate` is taken up at midnight, or by hand.
    if get_current_context()["dag_run"].run_type != "asset_triggered":
        for problem in pipeline.validate_pending(home):
            print(problem)
        with suppress(AirflowNotFoundException):  # The feed is then not read, and the log says why.
            export_secrets(Connection.get, home)
        pipeline.refresh_rates(home)
    build_id = pipeline.start_build(home, full=params["full"])
    if build_id is None:
        raise AirflowSkipException("The warehouse is up to date.")
    get_current_context()["ti"].xcom_push("build_id", build_id)
    return _spread(build_id, "dedupe") or [None]


# Also when the build was skipped: a site goes stale, and a destination comes back, without one.
@task(trigger_rule="none_failed")
def alert() -> None:
    """Send the watchlist's alerts, and those of held or stale sites."""
    pipeline.alert(pulled_home())


# Also when the build was skipped: the settings may have changed, or the last sync failed.
@task(trigger_rule="none_failed")
def sync() -> None:
    """Load the published marts into Postgres."""
    home = pulled_home()
    if not (wanted := home.settings.postgres):
        raise AirflowSkipException("settings.yaml has no `postgres`.")
    found = Connection.get(wanted.connection)
    server = {"host": found.host, "port": found.port, "dbname": found.schema}
    login = {"user": found.login, "password": found.password}
    url = urls.from_parameters(server | login, found.extra_dejson)
    if problems := pipeline.sync(home, url, wanted):  # No retry fixes a model.
        raise AirflowFailException("\n".join(problems))


@task
def build_step(build_id: object, step: str, part: int | None = None) -> None:
    pipeline.build_step(pulled_home(), str(build_id), step, part)


@task
def match(build_id: object) -> list[int] | list[None]:
    """Find what is new to matching, and deal out the offers."""
    pipeline.build_step(pulled_home(), str(build_id), "match")
    if parts := _spread(build_id, "tokenise"):
        return parts
    pipeline.build_step(pulled_home(), str(build_id), "touched_products")
    # The marts' parts are spread only if no task before them is skipped.
    return [None] if _spread(build_id, "product_marts") else []


@task
def step_and_deal(build_id: object, step: str, following: str) -> list[int] | list[None]:
    pipeline.build_step(pulled_home(), str(build_id), step)
    return _spread(build_id, following) or [None]


@task(outlets=[Asset(names.WAREHOUSE_ASSET)])
def publish(build_id: object) -> None:
    pipeline.publish(pulled_home(), str(build_id))


with DAG(
    names.BUILD_DAG,
    description="Turn checked batches into the published warehouse",
    doc_md=__doc__,
    schedule=AssetOrTimeSchedule(
        assets=Asset(names.BATCHES_ASSET),
        timetable=CronTriggerTimetable("0 0 * * *", timezone="UTC"),
    ),
    params={
        "full": Param(
            False, type="boolean", title="Full build", description="Remake it from the lake alone."
        ),
        "accept": Param(
            None, type=["null", "string"], title="Accept", description="A held batch's id."
        ),
        "retract": Param(
            None, type=["null", "string"], title="Retract", description="A wrong batch's id."
        ),
    },
    **SCHEDULED,
    **dag_options("build", retry_minutes=1, timeout_hours=6, priority_weight=10),
) as dag:
    sites: Any = start_build()
    build_id = sites["build_id"]
    offers = match(build_id)

    def step(name: str, **options: Any) -> Any:
        return build_step.override(task_id=name, **options)

    def mapped(name: str, parts: Any) -> Any:
        each = step(name, max_active_tis_per_dag=_TASKS_AT_ONCE)
        return each.partial(build_id=build_id, step=name).expand(part=parts)

    pairs = step_and_deal.override(task_id="deal_pairs")(build_id, "deal_pairs", "score_pairs")
    cluster = step_and_deal.override(task_id="cluster")
    products = cluster(build_id, "touched_products", "product_marts")
    chain(
        mapped("normalise_urls", sites),
        mapped("dedupe", sites),
        offers,
        mapped("tokenise", offers),
        mapped("find_candidates", offers),
        pairs,
        mapped("score_pairs", pairs),
        products,
        mapped("product_marts", products),
        step("build_marts", trigger_rule="none_failed_min_one_success")(build_id, "build_marts"),
        publish(build_id),
        [alert(), sync()],
    )
