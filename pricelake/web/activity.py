"""The audit log and the progress of jobs. Only editors see them, as a job may print costs."""

from itertools import islice

from fastapi import APIRouter, Depends, Request, Response

from pricelake.lake import audit_log
from pricelake.lake.jobs import Job
from pricelake.launcher.names import JOBS_DAG
from pricelake.web.access import require_editor, user_of
from pricelake.web.downloads import rows_csv
from pricelake.web.published import NotFound, home_of
from pricelake.web.queries import FromQuery, Paging
from pricelake.web.rendering import render
from pricelake.web.writes import background_of, origin_of, show_job

routes = APIRouter(dependencies=[Depends(require_editor)])


def get_job(request: Request, job_id: str) -> Job:
    if job := background_of(request).find(job_id):
        return job
    raise NotFound("There is no such job. Jobs are kept for 30 days.")


@routes.get("/jobs/{job_id}")
def job_page(request: Request, job_id: str) -> Response:
    job = get_job(request, job_id)
    page = render(request, "job.html", job=job, dag_id=JOBS_DAG)
    if not job.has_ended:
        page.headers["Refresh"] = "2"
    return page


@routes.post("/build")
def build(request: Request) -> Response:
    job = background_of(request).build(user_of(request).name, origin_of(request))
    return show_job(request, job)


@routes.get("/activity")
def activity_page(request: Request, params: FromQuery[Paging]) -> Response:
    lake = home_of(request).lake
    shown = list(islice(audit_log.newest(lake), params.offset, params.offset + params.limit))
    job_ids = {entry["job_id"] for entry in shown if entry["job_id"]}
    jobs = {job_id: background_of(request).find(job_id) for job_id in job_ids}
    page = dict(params, total=audit_log.count(lake))
    return render(request, "activity.html", entries=shown, jobs=jobs, page=page)


@routes.get("/activity.csv")
def activity_csv(request: Request) -> Response:
    return rows_csv("activity", audit_log.SCHEMA.names, audit_log.read(home_of(request).lake))
