"""The report and the prices to upload.

Each can take long, so an editor asks for it and a job writes it. A viewer may download a report
that an editor has had written without costs and suggestions.
"""

from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from pricelake.config.report import MAX_DAYS
from pricelake.lake import audit_log, jobs
from pricelake.lake.jobs import OUTPUT, Job
from pricelake.lake.scratch import scratch_folder
from pricelake.web.access import require_editor, user_of
from pricelake.web.downloads import attachment
from pricelake.web.published import Current, NotFound, home_of
from pricelake.web.rendering import render, root
from pricelake.web.writes import background_of, start_job

_REPORT = "Write the report"
_CONTENTS = {
    "open": ("without costs or suggestions", ["--no-suggestions"]),
    "suggestions": ("with suggestions", []),
    "costs": ("with costs and suggestions", ["--costs"]),
}
_LISTED = 10
_PATIENCE = timedelta(minutes=10)
"""How long an unfinished report stands in for the same one asked for again."""

routes = APIRouter(prefix="/position")


def _start(request: Request, action: str, command: list[str], name: str) -> Response:
    line = [*command, f"--output={OUTPUT}/{name}"]
    return start_job(request, action, line, "/position/files/{job}")


def _is_open(job: Job) -> bool:
    line = job.command
    return line[0] == "report" and "--no-suggestions" in line and "--costs" not in line


def _reports(request: Request) -> list[Job]:
    """The latest that the user may see."""
    oldest = datetime.now(UTC) - jobs.KEPT
    kept = takewhile(lambda entry: entry["at"] > oldest, audit_log.newest(home_of(request).lake))
    asked = (
        background_of(request).find(entry["job_id"])
        for entry in kept
        if entry["job_id"] and entry["action"].startswith(_REPORT)
    )
    may_edit = user_of(request).may_edit
    seen = (
        job for job in asked if job and (may_edit or (_is_open(job) and job.state == "success"))
    )
    return list(islice(seen, _LISTED))


@routes.get("/report")
def reports_page(request: Request, _: Current) -> Response:
    reports = [(job.title.removeprefix(_REPORT), job) for job in _reports(request)]
    return render(request, "position/report.html", reports=reports)


@routes.post("/report")
def write_report(
    request: Request,
    days: Annotated[int, Form(ge=1, le=MAX_DAYS)] = 7,
    contents: Annotated[Literal["open", "suggestions", "costs"], Form()] = "open",
) -> Response:
    words, options = _CONTENTS[contents]
    action = f"{_REPORT} on {days} day{'s' * (days != 1)}, {words}"
    for job in _reports(request):
        if (
            job.title == action
            and not job.has_ended
            and datetime.now(UTC) < job.created + _PATIENCE
        ):
            return RedirectResponse(f"{root(request)}/jobs/{job.id}", 303)
    return _start(request, action, ["report", f"--since={days}d", *options], "price-report.xlsx")


@routes.post("/prices")
def write_prices(request: Request, form: Annotated[Literal["csv", "xlsx"], Form()]) -> Response:
    return _start(request, "Write the prices to upload", ["reprice"], f"prices.{form}")


@routes.get("/files/{job_id}")
def download(request: Request, job_id: str) -> Response:
    lake = home_of(request).lake
    job = jobs.find(lake, job_id)
    if job and not _is_open(job):
        require_editor(request)
    is_ours = job and job.then == f"/position/files/{job_id}" and job.state == "success"
    if not (job and is_ours and (keys := lake.keys(job.key(OUTPUT)))):
        raise NotFound(f"There is no such file. Files are kept for {jobs.KEPT.days} days.")
    with scratch_folder() as scratch:
        lake.download(keys[0], path := scratch / keys[0].rpartition("/")[2])
        return attachment(path, path.stem, job.created.date())
