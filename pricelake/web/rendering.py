"""Templates, and what every one of them is given."""

from urllib.parse import parse_qsl, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from pricelake.search.request import MAX_OFFSET, MAX_QUERY
from pricelake.web.access import MAX_UPLOAD_MB, user_of
from pricelake.web.downloads import MAX_ROWS
from pricelake.web.filters import FILTERS
from pricelake.web.quick_jinja import EscapingOnce, MacrosFirst, as_html

NAVIGATION = {
    "/": "Search",
    "/position": "Position",
    "/trends": "Trends",
    "/deals": "Deals",
    "/watches": "Watches",
    "/matches": "Matches",
    "/sites": "Sites",
    "/discovery": "Discovery",
}
NOTICE_COOKIE = "pricelake-notice"
TEMPLATES = Environment(
    loader=PackageLoader("pricelake.web"),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=as_html,
)
TEMPLATES.code_generator_class, TEMPLATES.context_class = EscapingOnce, MacrosFirst
TEMPLATES.filters |= FILTERS
TEMPLATES.globals |= {
    "NAVIGATION": NAVIGATION,
    "MAX_DOWNLOAD_ROWS": MAX_ROWS,
    "MAX_QUERY": MAX_QUERY,
    "MAX_OFFSET": MAX_OFFSET,
    "MAX_UPLOAD_MB": MAX_UPLOAD_MB,
}


def root(request: Request) -> str:
    """The path under which the pages are mounted."""
    return str(request.scope.get("root_path", ""))


def notice_cookie(text: str, job_id: str | None) -> str:
    return urlencode({"text": text[:250], "job": job_id or ""})


def render(request: Request, template: str, status: int = 200, **values: object) -> Response:
    first_page = {**request.query_params, "offset": None}

    def here(**changes: object) -> str:
        """This page's first results, with some parameters changed; None takes one away."""
        parameters = first_page | changes
        return "?" + urlencode({name: value for name, value in parameters.items() if value})

    notice = dict(parse_qsl(request.cookies.get(NOTICE_COOKIE, "")))
    page = TEMPLATES.get_template(template).render(
        values,
        root=root(request),
        here=here,
        user=user_of(request),
        airflow=request.app.state.airflow,
        notice=notice,
    )
    reply = HTMLResponse(page, status)
    if notice:
        reply.delete_cookie(NOTICE_COOKIE, f"{root(request)}/")
    return reply
