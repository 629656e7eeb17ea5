"""The application: its routes, the headers on every reply, and its error replies."""

from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pricelake.core.errors import OldWarehouse, PricelakeError
from pricelake.lake.home import Home
from pricelake.web import (
    access,
    activity,
    adding,
    api,
    crawls,
    discovery,
    evidence,
    health_pages,
    matches,
    metrics,
    pages,
    position,
    position_files,
    rules_file,
    site_files,
    trend_pages,
    watches,
)
from pricelake.web.background import Airflow, Background
from pricelake.web.published import NotFound, Published, Unavailable
from pricelake.web.rendering import render, root

_PAGES = (
    pages,  # Routes are tried in turn, and these are asked for most.
    activity,
    adding,
    crawls,
    discovery,
    evidence,
    health_pages,
    matches,
    metrics,
    position,
    position_files,
    rules_file,
    site_files,
    trend_pages,
    watches,
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",  # With no-referrer, our own forms would have no Origin.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


def create_app(home: Home, airflow: Airflow | None = None) -> FastAPI:
    """It can be mounted under any path. Until a middleware signs a user in, it is read-only."""
    app = FastAPI(
        title="pricelake",
        version=version("pricelake"),
        description="Read-only. Amounts are exact decimal strings, and times are UTC.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # Both of FastAPI's viewers load their scripts from another host.
        redoc_url=None,
    )
    app.state.published = Published(home)
    app.state.airflow, app.state.background = airflow, Background(home, airflow)
    app.include_router(api.routes, prefix="/api")
    for module in _PAGES:
        app.include_router(module.routes, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(_guarding_writes)
    app.add_middleware(_with_headers)
    for kind in (PricelakeError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _error_response)
    return app


def _guarding_writes(app: ASGIApp) -> ASGIApp:
    """A middleware, so that no route can be left unguarded."""

    async def reply(scope: Scope, receive: Receive, send: Send) -> None:
        answer = app
        if scope.get("method", "GET") not in ("GET", "HEAD"):
            try:
                access.check_write(request := Request(scope))
            except PricelakeError as error:
                answer = _error_response(request, error)
        await answer(scope, receive, send)

    return reply


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def reply(scope: Scope, receive: Receive, send: Send) -> None:
        async def add_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, add_headers)

    return reply


def _error_response(request: Request, error: Exception) -> Response:
    status, detail = HTTPStatus.BAD_REQUEST, str(error)
    is_built = request.app.state.published.home.warehouse.exists()
    is_empty = not is_built and request.method == "GET"
    match error:
        case RequestValidationError():
            detail = " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
        case HTTPException():
            status = HTTPStatus(error.status_code)
            detail = f"{status.description}."
        case NotFound():
            status = HTTPStatus.NOT_FOUND
        case access.Forbidden():
            status = HTTPStatus.FORBIDDEN
        case access.TooLarge():
            status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        case _ if isinstance(error, Unavailable | OldWarehouse) or is_empty:
            status = HTTPStatus.SERVICE_UNAVAILABLE
    if request.url.path.removeprefix(root(request)).startswith(("/api/", "/metrics")):
        return JSONResponse({"detail": detail}, status)
    if status == HTTPStatus.SERVICE_UNAVAILABLE and not is_built:
        return render(request, "empty.html")
    if isinstance(error, OldWarehouse):
        return render(request, "needs_build.html", status)
    return render(request, "error.html", status, phrase=status.phrase, detail=detail)
