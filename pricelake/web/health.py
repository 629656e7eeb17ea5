"""Site health: each site's state, its batches, and the rows that validation rejected."""

from datetime import datetime
from decimal import Decimal

from fastapi import Request
from pydantic import BaseModel, Field

from pricelake import site_health
from pricelake.config.site_files import site_files
from pricelake.core.doubt import needs_a_look, teach_command
from pricelake.core.offer import DOUBTFUL_PRICE
from pricelake.lake import catalogue, renames, running_crawls
from pricelake.launcher.names import crawl_dag
from pricelake.search.warehouse import Warehouse
from pricelake.web.background import Airflow, Dag
from pricelake.web.published import Current, home_of
from pricelake.web.queries import MAX_LIMIT, FromQuery, Rows, SiteParams, select, select_page


class Site(BaseModel):
    site: str
    state: str
    reason: str | None
    last_good_at: datetime | None
    last_batch_id: str | None
    offers: int
    fresh_offers: int
    requests: int | None
    quarantined: int | None
    product_pages: int = 0
    doubtful_pages: int = 0
    doubtful_url: str | None = None
    language: str | None = None
    crawl_started_at: datetime | None = Field(default=None, description="While a crawl runs.")
    crawl_progress: str | None = Field(default=None, description="What it has read so far.")
    last_batch_at: datetime | None = None
    is_crawled: bool = Field(default=False, exclude=True)
    mistake: str | None = Field(default=None, exclude=True)
    """What is wrong with its file. It may quote the file, so only editors see it."""

    @property
    def command(self) -> str | None:
        """For a site that needs a look."""
        if self.doubtful_url and needs_a_look(self.doubtful_pages, self.product_pages):
            return teach_command(self.site, self.doubtful_url)
        return None

    def has_failed(self, dag: Dag | None) -> bool:
        """A try that fails before its crawler starts, as for lack of a connection, has no batch."""
        run = dag.last_run if dag else None
        if not (run and run.started and run.tasks.get("crawl") in ("failed", "up_for_retry")):
            return False
        return not (self.last_batch_at and self.last_batch_at > run.started)

    def state_with(self, dag: Dag | None) -> str:
        """Its state, given what Airflow knows."""
        return "failed" if self.has_failed(dag) and self.state in ("ok", "no data") else self.state


class Batch(BaseModel):
    batch_id: str
    site: str
    kind: str
    status: str
    reason: str | None
    observed_to: datetime
    observations: int | None
    quarantined: int | None
    requests: int
    notes: str | None


class QuarantinedRow(BaseModel):
    batch_id: str
    site: str
    reason: str
    name: str | None
    price: Decimal | None
    currency: str | None
    source: str | None
    url: str | None
    sku: str | None
    observed_at: datetime | None
    candidates: str | None = Field(default=None, description="What a doubtful price might be.")
    command: str | None = Field(default=None, description="What settles a doubtful price.")


class Health(BaseModel):
    sites: list[Site]
    held: list[Batch] = Field(description="Held imports, and held crawls with no good one since.")
    lake_is_away: bool = Field(default=False, description="If so, running crawls are not known.")


class BatchParams(SiteParams):
    batch: str | None = Field(default=None, max_length=200, description="Only this batch's id.")


_UNDECIDED = f"""
    FROM batches held
    WHERE status = 'held' AND (kind = 'import' OR NOT EXISTS (
        FROM batches later
        WHERE later.site = held.site AND later.kind = 'crawl' AND later.status = 'published'
            AND later.batch_id > held.batch_id
    ))
    ORDER BY batch_id DESC LIMIT {MAX_LIMIT}"""
_CHOSEN = "WHERE site = coalesce(?, site) AND batch_id = coalesce(?, batch_id)"
BATCHES = f"FROM batches {_CHOSEN} ORDER BY batch_id DESC"
QUARANTINE = f"FROM quarantine {_CHOSEN} ORDER BY batch_id DESC, row_number"


def get_sites(request: Request, warehouse: Current) -> Health:
    """Each site's health, and the held batches that wait for a decision."""
    return read_health(request)


def read_health(request: Request) -> Health:
    home, built, held = home_of(request), [], []
    if home.warehouse.exists():
        warehouse: Warehouse = request.app.state.published.warehouse
        built, held = warehouse.sql("FROM site_health"), select(warehouse, Batch, _UNDECIDED)
    # All manifests would take too long to read, and a build follows every batch.
    files = site_files(home)
    lost = [row["site"] for row in built if row["site"] not in files and _was_crawled(row)]
    try:
        lake = home.open_lake(patient=False)
        crawls, renamed = running_crawls.latest(lake), renames.read(lake)
        landed = [batch for site in lost for batch in catalogue.read(lake, site)]
        rows, is_away = site_health.present(home, built, landed, crawls, renamed), False
    except OSError:
        rows, is_away = site_health.present(home, built, [], {}, ()), True
        rows |= {row["site"]: rows[row["site"]] | row for row in built if row["site"] in lost}
    sites = sorted(map(_site, rows.values()), key=lambda site: site.state == "ok")
    return Health(sites=sites, held=held, lake_is_away=is_away)


def doubtful_pages(request: Request, held: list[Batch]) -> dict[str, str]:
    """A page to teach, for each of these batches that has a doubtful price."""
    if not held:
        return {}
    query = """
        SELECT batch_id, min(source) AS url FROM quarantine
        WHERE reason = ? AND batch_id IN (SELECT unnest(?)) GROUP BY batch_id"""
    values = [DOUBTFUL_PRICE, [batch.batch_id for batch in held]]
    rows = request.app.state.published.warehouse.sql(query, values)
    return {row["batch_id"]: row["url"] for row in rows}


def read_dags(request: Request, health: Health) -> dict[str, Dag]:
    """The sites' crawl DAGs, by id."""
    airflow: Airflow | None = request.app.state.airflow
    crawled = [crawl_dag(site.site) for site in health.sites if site.is_crawled]
    return airflow.dags(crawled) if airflow else {}


def _was_crawled(row: site_health.Row) -> bool:
    return bool(row["requests"] or row["state"] in ("no site file", "failed"))


def _site(row: site_health.Row) -> Site:
    if crawl := row["crawl"]:
        row = row | {"crawl_started_at": crawl.began, "crawl_progress": crawl.progress}
    return Site(**row)


def list_batches(warehouse: Current, params: FromQuery[BatchParams]) -> Rows[Batch]:
    """Crawls and imports, newest first."""
    return select_page(warehouse, Batch, params, BATCHES, params.site, params.batch)


def list_quarantine(warehouse: Current, params: FromQuery[BatchParams]) -> Rows[QuarantinedRow]:
    """Rows that validation rejected, newest first."""
    return select_page(warehouse, QuarantinedRow, params, QUARANTINE, params.site, params.batch)
