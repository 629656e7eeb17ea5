"""Crawl now. In Airflow it runs the site's own DAG, whose pool, shards and connections apply."""

import time
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from pricelake.config.site_files import read_site, site_files
from pricelake.core.errors import PricelakeError
from pricelake.lake import audit_log, batches, catalogue, running_crawls
from pricelake.launcher.names import crawl_dag
from pricelake.web.access import Editor, require_editor
from pricelake.web.background import Airflow, DagRun
from pricelake.web.published import NotFound, home_of
from pricelake.web.rendering import render, root
from pricelake.web.writes import background_of, start_job

_PARSE_SECONDS = 45
"""How long a new site's DAG is waited for."""

routes = APIRouter(dependencies=[Depends(require_editor)])


@routes.post("/sites/{name}/crawl")
def crawl_now(request: Request, user: Editor, name: str) -> Response:
    """A crawl that has been asked for already is shown, and not asked for again."""
    home, action = home_of(request), f"Crawl {name}"
    if not (path := site_files(home, [name]).get(name)):
        raise NotFound(f"There is no site file for {name[:80]!r}, so there is nothing to crawl.")
    if not read_site(path, name).start_urls:
        raise PricelakeError(f"The site {name} has no `start_urls` or `pages` to crawl.")
    airflow: Airflow | None = request.app.state.airflow
    if not airflow:
        command = crawl_command(name)
        if (job := background_of(request).last(command)) and not job.has_ended:
            return RedirectResponse(f"{root(request)}/jobs/{job.id}", 303)
        return start_job(request, action, command, f"/sites#{name}", back="/sites")

    dag_id, deadline = crawl_dag(name), time.monotonic() + _PARSE_SECONDS
    while not (dag := airflow.dags([dag_id]).get(dag_id)) and time.monotonic() < deadline:
        time.sleep(1)
    if dag and dag.last_run and not (dag.last_run.has_ended or dag.is_paused):
        run_id = dag.last_run.id
    else:
        airflow.trigger(dag_id, run_id := f"pages__{batches.timestamp()}", user.name, action, {})
        audit_log.record(home.lake, user.name, action)
    page = f"{root(request)}/sites/{name}/crawl?{urlencode({'run': run_id})}"
    return RedirectResponse(page, 303)


def crawl_command(name: str) -> list[str]:
    return ["run", "--", name]


@routes.get("/sites/{name}/crawl")
def crawl_page(request: Request, name: str, run: str) -> Response:
    """Follows a run of the site's DAG, and then the build that publishes its batch."""
    airflow: Airflow | None = request.app.state.airflow
    if not (airflow and (dag_run := airflow.run(crawl_dag(name), run))):
        raise NotFound("Airflow has no such run of this site's DAG.")
    batch = _batch_of(request, name, dag_run)
    crawl = None if dag_run.has_ended else running_crawls.latest(home_of(request).lake).get(name)
    is_building = bool(batch and batch.status == "published" and not _is_built(request, batch))
    page = render(
        request,
        "crawl.html",
        site=name,
        dag_id=crawl_dag(name),
        run=dag_run,
        state="running" if is_building and dag_run.state == "success" else dag_run.state,
        batch=batch,
        crawl=crawl if crawl and crawl.is_running else None,
        is_building=is_building,
    )
    if is_building or not dag_run.has_ended:
        page.headers["Refresh"] = "3"
    return page


def _batch_of(request: Request, site: str, run: DagRun) -> batches.Batch | None:
    """That of its last try. It is looked for once a try has ended, as that reads the lake."""
    if not run.started or run.tasks.get("crawl") in (None, "scheduled", "queued", "running"):
        return None
    first, last = batches.timestamp(run.started), batches.timestamp(run.ended)
    landed = reversed(catalogue.read(home_of(request).lake, site))
    return next((b for b in landed if b.manifest.kind == "crawl" and first < b.id < last), None)


def _is_built(request: Request, batch: batches.Batch) -> bool:
    published = request.app.state.published
    query = "FROM batches WHERE batch_id = ? AND status = 'published'"
    return published.home.warehouse.exists() and bool(published.warehouse.sql(query, [batch.id]))
