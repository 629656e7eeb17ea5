"""The Sites, Data Docs and Quarantine pages, their downloads, and decisions on batches."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from pricelake.core.errors import PricelakeError
from pricelake.core.formatting import sql_columns
from pricelake.expectations import data_docs
from pricelake.lake import batches, catalogue
from pricelake.launcher.names import crawl_dag
from pricelake.web import health
from pricelake.web.access import user_of
from pricelake.web.background import Airflow
from pricelake.web.crawls import crawl_command
from pricelake.web.downloads import query_csv, rows_csv
from pricelake.web.published import Current, NotFound, Unavailable, home_of
from pricelake.web.queries import FromQuery
from pricelake.web.rendering import render
from pricelake.web.writes import background_of, start_job

# A report quotes shops, and was written by whichever release validated the batch.
_REPORT_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
)

routes = APIRouter()


@routes.get("/sites")
def sites_page(request: Request) -> Response:
    """It needs no warehouse, so that a first site shows as soon as it is added."""
    found = health.read_health(request)
    crawled = [site.site for site in found.sites if site.is_crawled]
    airflow: Airflow | None = request.app.state.airflow
    dags = health.read_dags(request, found)
    jobs = {}
    if user_of(request).may_edit and not (airflow or found.lake_is_away):
        jobs = {site: background_of(request).last(crawl_command(site)) for site in crawled}
    links = {"dags": dags, "jobs": jobs, "doubtful": health.doubtful_pages(request, found.held)}
    return render(request, "sites.html", 200, crawl_dag=crawl_dag, **links, **dict(found))


@routes.get("/sites.csv")
def sites_csv(request: Request) -> Response:
    columns = [name for name, field in health.Site.model_fields.items() if not field.exclude]
    return rows_csv("sites", columns, health.read_health(request).sites)


@routes.get("/quarantine")
def quarantine_page(
    request: Request, warehouse: Current, params: FromQuery[health.BatchParams]
) -> Response:
    rejected = health.list_quarantine(warehouse, params)
    return render(request, "quarantine.html", params=params, rejected=rejected)


@routes.get("/quarantine.csv")
def quarantine_csv(warehouse: Current, params: FromQuery[health.BatchParams]) -> Response:
    query = f"SELECT {sql_columns(health.QuarantinedRow.model_fields)} {health.QUARANTINE}"
    return query_csv(warehouse, "quarantine", query, params.site, params.batch)


@routes.get("/batches.csv")
def batches_csv(warehouse: Current, params: FromQuery[health.BatchParams]) -> Response:
    return query_csv(warehouse, "batches", health.BATCHES, params.site, params.batch)


@routes.post("/batches/{batch_id}/{action}")
def decide(request: Request, batch_id: str, action: batches.Action) -> Response:
    batch = catalogue.decidable(home_of(request).lake, batch_id, action)
    title = f"{action.capitalize()} batch {batch.id}"
    return start_job(request, title, [action, batch.id], f"/data-docs/index.html?batch={batch.id}")


# These two paths mirror the folder HOME/data_docs, since a stored report links to its index.
@routes.get("/data-docs/index.html")
def batches_page(
    request: Request, warehouse: Current, params: FromQuery[health.BatchParams]
) -> Response:
    landed = health.list_batches(warehouse, params)
    return render(request, "batches.html", params=params, batches=landed)


@routes.get("/data-docs/sites/{site}/{batch_id}.html")
def report_page(request: Request, site: str, batch_id: str) -> Response:
    missing = NotFound(f"There is no report on batch {batch_id}.")
    try:
        lake = home_of(request).open_lake(patient=False)
        try:
            batch = catalogue.find(lake, batch_id)
        except PricelakeError as error:
            raise missing from error
        if batch.manifest.site != site or not lake.exists(batches.key(batch.id, "report.html")):
            raise missing
        report = data_docs.present_report(lake, batch, is_served=True)
    except OSError as error:
        raise Unavailable("The lake, which holds the reports, cannot be read just now.") from error
    return HTMLResponse(report, headers={"Content-Security-Policy": _REPORT_POLICY})
