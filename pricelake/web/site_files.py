"""A site's schedule and its file, to see and to edit. Only editors do, as a file may hold keys."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import available_timezones

from fastapi import APIRouter, Depends, Request, Response

from pricelake.config import site_edits, yaml_file
from pricelake.config.schedule import Schedule
from pricelake.config.site_edits import Changed, text_of, version_of
from pricelake.config.site_files import read_site, shop_files, site_files
from pricelake.config.site_guard import Role
from pricelake.config.sites import Site
from pricelake.config.yaml_file import Mistake, Mistakes
from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue, renames, shared_home
from pricelake.lake.home import Home
from pricelake.lake.lease import Lease
from pricelake.web.access import require_editor, user_of
from pricelake.web.posted import Posted
from pricelake.web.published import NotFound, home_of
from pricelake.web.rendering import render
from pricelake.web.writes import done

_NO_URLS = "start_urls: []\n"

routes = APIRouter(dependencies=[Depends(require_editor)])


def role_of(request: Request) -> Role:
    return "admin" if user_of(request).is_admin else "editor"


@contextmanager
def editing(home: Home) -> Iterator[None]:
    """One page at a time, on whichever machine serves it."""
    with Lease(home.lake, "site-edit", timeout=30), shared_home.editing(home):
        yield


def mistakes_of(error: PricelakeError) -> Sequence[Mistake]:
    if isinstance(error, Mistakes):
        return error.each
    # Of the places that a YAML error names, the first is where the unfinished thing begins.
    line = re.search(r", line (\d+)", str(error))
    return [Mistake(str(error), int(line[1]) if line else None)]


def changes_to(path: Path, text: str) -> tuple[str, str]:
    """What saving the text would change in the file, and the file's version."""
    theirs = text_of(path) if path.exists() else ""
    lines = difflib.unified_diff(theirs.splitlines(), text.splitlines(), n=1, lineterm="")
    changes = "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))
    return changes, version_of(theirs) if path.exists() else ""


def _path(request: Request, name: str) -> Path:
    """A site that was only imported has no file until one is saved."""
    home = home_of(request)
    if path := (shop_files(home) | site_files(home, [name])).get(name):
        return path
    if name not in renames.read(home.lake) and re.fullmatch(r"\w[\w.-]*", name):
        kinds = {batch.manifest.kind for batch in catalogue.read(home.lake, name)}
        if kinds == {"import"}:
            return home.sites / f"{name}.yaml"
    raise NotFound(f"There is no site file for {name}.")


def _mistakes_in(home: Home, path: Path) -> list[Mistake]:
    """Those of all the file's sites."""
    found: list[Mistake] = []
    for name in (name for name, file in site_files(home).items() if file == path):
        try:
            read_site(path, name)
        except PricelakeError as error:
            found += mistakes_of(error)
    return list(dict.fromkeys(found))


@routes.get("/sites/{name}/file")
def file_page(request: Request, name: str) -> Response:
    path = _path(request, name)
    text, mistakes = (
        text_of(path) if path.exists() else _NO_URLS,
        _mistakes_in(home_of(request), path),
    )
    values = {"name": name, "version": version_of(text) if path.exists() else "", "changes": ""}
    return render(request, "site_file.html", 200, text=text, mistakes=mistakes, **values)


@routes.post("/sites/{name}/file")
def save_file(request: Request, name: str, typed: Posted) -> Response:
    home, text, version = home_of(request), typed["text"], typed["version"]
    status, changes = 400, ""
    try:
        with editing(home):
            site_edits.save(
                home, path := _path(request, name), text, role_of(request), version or None
            )
    except NotFound as error:
        status, mistakes = 404, mistakes_of(error)
    except Changed as error:
        status, mistakes = 409, mistakes_of(error)
        changes, version = changes_to(_path(request, name), text)
    except PricelakeError as error:
        mistakes = mistakes_of(error)
    else:
        then = f"/sites/{name if name in site_files(home) else path.stem}/file"
        return done(request, f"Saved the site file of {name}", then, build=True)
    values = {"name": name, "version": version, "changes": changes}
    return render(request, "site_file.html", status, text=text, mistakes=mistakes, **values)


@routes.get("/sites/{name}/schedule")
def schedule_page(request: Request, name: str) -> Response:
    path = _path(request, name)
    try:
        site = read_site(path, name)
    except PricelakeError:
        return file_page(request, name)
    return _schedule_form(request, site, _as_typed(site.schedule))


@routes.post("/sites/{name}/schedule")
def save_schedule(request: Request, name: str, typed: Posted) -> Response:
    home, site = home_of(request), read_site(_path(request, name), name)
    given = {key: typed.value(key) for key in Schedule.model_fields}
    try:
        schedule = yaml_file.check("schedule", Schedule, given)
        with editing(home):
            site = read_site(path := _path(request, name), name)
            if typed["was"] != str(site.schedule):
                raise Changed(
                    f"Someone has just changed the schedule to {site.schedule}, so nothing was "
                    "saved. Save again to replace theirs."
                )
            before, after = _as_typed(site.schedule), _as_typed(schedule)
            changes = {f"schedule.{k}": after[k] for k in after if after[k] != before[k]}
            site_edits.set_keys(home, path, changes, role_of(request), site=name)
    except PricelakeError as error:
        return _schedule_form(request, site, given, error, typed["was"])
    return done(request, f"Set the schedule of {name} to {schedule}", f"/sites/{name}/schedule")


def _as_typed(schedule: Schedule) -> dict[str, str | None]:
    return schedule.model_dump(mode="json")


def _schedule_form(
    request: Request,
    site: Site,
    typed: Mapping[str, str | None],
    error: PricelakeError | None = None,
    was: str = "",
) -> Response:
    return render(
        request,
        "site_schedule.html",
        409 if isinstance(error, Changed) else 400 if error else 200,
        name=site.name,
        site=site,
        typed=typed,
        was=was if error and not isinstance(error, Changed) else str(site.schedule),
        has_ended=not site.schedule.next_run(None, datetime.now(UTC)),
        zones=sorted(available_timezones()),
        mistakes=mistakes_of(error) if error else [],
    )
