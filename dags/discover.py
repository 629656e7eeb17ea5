"""Finds sites on a topic, and their search forms, from the links of some seeds.

It sends at most `budget` requests, and submits no form. A build follows, which publishes the table
`candidates` and the Discovery page. No candidate is crawled for prices until someone runs
`pricelake track` on it.
"""

from airflow.sdk import DAG, Asset, Connection, Param, get_current_context, task
from airflow.sdk.exceptions import AirflowFailException

from pricelake import pipeline
from pricelake.core.errors import PricelakeError
from pricelake.lake.auto_pull import pulled_home
from pricelake.launcher import names
from pricelake.launcher.connections import export_secrets
from pricelake.launcher.dag_options import dag_options


@task(pool=names.CRAWL_POOL, outlets=[Asset(names.BATCHES_ASSET)])
def discover() -> str:
    """Explore, and record the candidates in the lake."""
    params = dict(get_current_context()["params"])
    asked = {name: params[name] for name in ("topic", "budget", "delay")}
    lists = {name: (params[name] or "").split() for name in ("seeds", "allow")}
    try:
        export_secrets(Connection.get, home := pulled_home())
        return pipeline.discover(home, **asked, **lists)
    except PricelakeError as error:  # A retry would spend the budget again.
        raise AirflowFailException(str(error)) from None


with DAG(
    names.DISCOVER_DAG,
    description="Find new shops on a topic",
    doc_md=__doc__,
    schedule=None,
    params={
        "seeds": Param("", type="string", title="Seeds", description="URLs, between spaces."),
        "topic": Param("", type="string", title="Topic", description="What the shops should sell."),
        "budget": Param(300, type="integer", title="Budget", description="The most requests."),
        "delay": Param(
            1, type="number", title="Delay", description="Seconds between requests to one host."
        ),
        "allow": Param(
            None,
            type=["null", "string"],
            title="Allow",
            description="Private networks of yours that may be reached, between spaces.",
        ),
    },
    **dag_options("discovery", retry_minutes=2, timeout_hours=24, retries=1),
) as dag:
    discover()
