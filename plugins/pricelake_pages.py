"""Mounts the web pages and their API in Airflow's UI, behind its login."""

from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

from pricelake.lake.home import Home
from pricelake.launcher.names import PAGES_PATH

if TYPE_CHECKING:
    from fastapi import Request, Response
    from starlette.middleware.base import RequestResponseEndpoint

_AIRFLOW_PATH = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")


async def _require_login(request: "Request", proceed: "RequestResponseEndpoint") -> "Response":
    """A middleware, since a dependency would leave static files and the schema open."""
    from airflow.api_fastapi.core_api.security import bearer_scheme, get_user
    from fastapi import HTTPException
    from fastapi.responses import JSONResponse, RedirectResponse

    try:
        await get_user(request, None, await bearer_scheme(request))
    except HTTPException as refusal:
        if "text/html" in request.headers.get("accept", ""):
            back = urlencode({"next": request.url})
            return RedirectResponse(f"{_AIRFLOW_PATH}/api/v2/auth/login?{back}")
        return JSONResponse({"detail": refusal.detail}, refusal.status_code)
    return await proceed(request)


class PagesPlugin(AirflowPlugin):
    name = "pricelake_pages"
    # With no url_route it opens in a tab. In Airflow's frame, links to shops could not open.
    external_views = [  # noqa: RUF012
        {
            "name": "Prices",
            "href": f"{_AIRFLOW_PATH}{PAGES_PATH}/",
            "icon": f"{_AIRFLOW_PATH}{PAGES_PATH}/static/icon.svg",
            "destination": "nav",
            "category": "browse",  # At the top level, Airflow 3.3 draws a button that does nothing.
        }
    ]

    @cached_property
    def fastapi_apps(self) -> list[Any]:  # type: ignore[override]
        """Made when the API server asks: the scheduler and every task load this file too."""
        from pricelake.web.app import create_app

        app = create_app(Home())
        app.middleware("http")(_require_login)
        app.state.published.follow_lake()
        return [{"name": "pricelake", "app": app, "url_prefix": PAGES_PATH}]
