"""Adding a shop by its URL, a list of rivals' URLs, or a price file."""

import json
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from starlette.datastructures import FormData

from pricelake.config import site_edits, site_guard, yaml_file
from pricelake.config.known_hosts import KnownHosts, default_name
from pricelake.config.site_files import shop_files, site_files, sites_in
from pricelake.config.sites import Site
from pricelake.core import urls
from pricelake.core.errors import PricelakeError
from pricelake.lake import jobs, renames
from pricelake.lake.home import Home
from pricelake.web.access import Forbidden, require_editor, user_of
from pricelake.web.activity import get_job
from pricelake.web.downloads import rows_csv
from pricelake.web.posted import Posted, Typed
from pricelake.web.published import NotFound, home_of
from pricelake.web.rendering import render
from pricelake.web.site_files import editing, mistakes_of, role_of
from pricelake.web.writes import done, start_job

_PREVIEW = "preview.json"
_SAMPLE_COLUMNS = (
    *("name", "variant", "price", "currency"),
    *("availability", "confidence", "candidates", "url"),
)

routes = APIRouter(dependencies=[Depends(require_editor)])


def _form(
    request: Request,
    template: str,
    typed: Typed | None = None,
    error: PricelakeError | None = None,
    **values: Any,
) -> Response:
    typed = typed or Typed(FormData(request.query_params))
    mistakes = mistakes_of(error) if error else []
    values["site_names"] = list(site_files(home_of(request)))
    return render(
        request, template, 400 if error else 200, typed=typed, mistakes=mistakes, **values
    )


def _site(typed: Typed, name: str, **keys: object) -> Site:
    """The form's values, checked as a site file's would be, before a job is started for them."""
    given = {key: typed.value(key) for key in ("currency", "locale")}
    stated = {"name": name, "start_urls": [], "throttle": {"delay": typed.value("delay")}}
    return yaml_file.check("site", Site, given | stated | keys)


def _check_new(home: Home, site: Site) -> None:
    hosts = KnownHosts(home)
    for known in filter(None, map(hosts.site_of, site.start_urls)):
        raise PricelakeError(
            f"That shop is already the site {known}. To read more of it, add the URL to its file."
        )
    if site.name.lower() in map(str.lower, [*site_files(home), *shop_files(home)]):
        raise PricelakeError(f"name: there is already a site {site.name}. Choose another name.")
    renames.check_in_use(home.lake, site.name)


@routes.get("/add")
def shop_page(request: Request) -> Response:
    return _form(request, "add_shop.html")


@routes.post("/add")
def probe(request: Request, typed: Posted) -> Response:
    url, role = urls.with_scheme(typed["url"].strip()), role_of(request)
    try:
        name = typed.value("name") or default_name(url)
        site = _site(typed, name, start_urls=[url], queries=typed.lines("query"))
        if len(url := site.start_urls[0]) > urls.MAX_LENGTH:
            raise PricelakeError(f"A URL may have up to {urls.MAX_LENGTH} characters.")
        _check_new(home_of(request), site)
        site_guard.unlisted_hosts(site_guard.NO_SITE, site, role)
        command = ["add", f"--role={role}", f"--preview={jobs.OUTPUT}/{_PREVIEW}"]
        command += typed.options("name", "currency", "delay", "query") + typed.flags("render")
        title = f"Probe {urls.host(url)}"
        command += ["--", url]
        return start_job(
            request, title, command, "/add/previews/{job}", back=f"/add?{typed.query()}"
        )
    except PricelakeError as error:
        return _form(request, "add_shop.html", typed, error)


def _preview(request: Request, job_id: str) -> dict[str, Any]:
    lake, key = home_of(request).lake, get_job(request, job_id).key(jobs.OUTPUT, _PREVIEW)
    if not lake.exists(key):
        raise NotFound("That job has not probed a shop.")
    return dict(json.loads(lake.read(key), parse_float=Decimal, parse_int=Decimal))


@routes.get("/add/previews/{job_id}")
def preview_page(request: Request, job_id: str) -> Response:
    found = _preview(request, job_id)
    typed = Typed(FormData(name=found["name"], text=found["site_file"]))
    return _form(request, "add_preview.html", typed, found=found, job_id=job_id)


@routes.get("/add/previews/{job_id}/offers.csv")
def preview_csv(request: Request, job_id: str) -> Response:
    found = _preview(request, job_id)
    offers = ({"candidates": None} | offer for offer in found["offers"])
    return rows_csv(f"sample {found['name']}", _SAMPLE_COLUMNS, offers)


@routes.post("/add/previews/{job_id}")
def save_shop(request: Request, job_id: str, typed: Posted) -> Response:
    home, found, text = home_of(request), _preview(request, job_id), typed["text"]
    try:
        name = _site(typed, typed["name"].strip()).name
        path = home.make().sites / f"{name}.yaml"
        sites = sites_in(Path(path.name), text.encode())
        with editing(home):
            for site in (*sites.values(), _site(typed, name)):
                _check_new(home, site)
            site_edits.save(home, path, text, role_of(request), None)
    except PricelakeError as error:
        return _form(request, "add_preview.html", typed, error, found=found, job_id=job_id)
    return done(request, f"Added the shop {name}", f"/sites/{name}/schedule", build=True)


@routes.get("/add/discover")
def discover_page(request: Request) -> Response:
    return _form(request, "add_discover.html")


@routes.post("/add/discover")
def discover(request: Request, typed: Posted) -> Response:
    from pricelake.spiders.discovery.options import DiscoveryOptions

    if not user_of(request).is_admin:
        raise Forbidden("A seed may be a private address, so only an administrator starts here.")
    try:
        given = {key: typed.value(key) for key in ("topic", "budget", "delay")}
        asked = yaml_file.check(
            "discover", DiscoveryOptions, given | {"seeds": typed.lines("seeds")}
        )
        command = ["discover", *typed.options(*given), "--", *asked.seeds]
        then = f"/discovery?{urlencode({'topic': asked.topic})}"
        title, back = f"Discover shops for “{asked.topic}”", f"/add/discover?{typed.query()}"
        return start_job(request, title, command, then, back=back)
    except PricelakeError as error:
        return _form(request, "add_discover.html", typed, error)


@routes.get("/add/urls")
def url_list_page(request: Request) -> Response:
    return _form(request, "add_urls.html")


@routes.post("/add/urls")
def track_list(request: Request, typed: Posted) -> Response:
    try:
        _site(typed, "track")
        name, content = typed.upload()
        command = ["track", f"--role={role_of(request)}", f"--file={jobs.INPUT}/{name}"]
        command += typed.options("currency", "delay", "encoding") + typed.flags("complete")
        title, back = f"Track the URLs in {name}", f"/add/urls?{typed.query()}"
        return start_job(request, title, command, "/sites", {name: content}, back)
    except PricelakeError as error:
        return _form(request, "add_urls.html", typed, error)


@routes.get("/add/prices")
def price_file_page(request: Request) -> Response:
    return _form(request, "add_prices.html", is_own=False)


@routes.get("/add/catalogue")
def catalogue_page(request: Request) -> Response:
    own = renames.own_site(home_of(request)) or "mine"
    typed = Typed(FormData({"site": own, **request.query_params}))
    return _form(request, "add_prices.html", typed, is_own=True)


@routes.post("/add/prices")
def import_prices(request: Request, typed: Posted) -> Response:
    return _import(request, typed, is_own=False)


@routes.post("/add/catalogue")
def import_catalogue(request: Request, typed: Posted) -> Response:
    return _import(request, typed, is_own=True)


def _import(request: Request, typed: Typed, *, is_own: bool) -> Response:
    try:
        if bool(site := typed.value("site")) == bool(typed.value("site-column")):
            raise PricelakeError("name: give either a site, or the column that names the shops.")
        _site(typed, site or "shops")
        if not all("=" in line for line in typed.lines("column")):
            raise PricelakeError("column: write each as FIELD=HEADER, such as price=Net EUR.")
        name, content = typed.upload()
        command = ["import", *["--own"] * is_own, *typed.flags("complete")]
        command += typed.options("site", "site-column", "currency", "locale", "encoding")
        command += typed.options("observed-at", "column", "ignore-column", "sheet")
        title = f"Import {name}" + (f" into {site}" if site else "")
        command += ["--", f"{jobs.INPUT}/{name}"]
        back = f"/add/{'catalogue' if is_own else 'prices'}?{typed.query()}"
        then = "/position" if is_own else "/sites"
        return start_job(request, title, command, then, {name: content}, back)
    except PricelakeError as error:
        return _form(request, "add_prices.html", typed, error, is_own=is_own)
