"""Who may write and see costs. Whatever mounts the pages says who a request is from."""

import secrets
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from pricelake.core.errors import PricelakeError

MAX_UPLOAD_MB = 100


class Forbidden(PricelakeError):
    """The user's role does not allow it."""


class TooLarge(PricelakeError):
    """An upload is over the limit."""


@dataclass(frozen=True)
class User:
    name: str = ""
    may_edit: bool = False
    """Also whether they may see costs and margins."""
    is_admin: bool = False
    """Only an administrator may send the crawler to a private address."""


def user_of(request: Request) -> User:
    return getattr(request.state, "pricelake_user", User())


def sign_in(request: Request, user: User) -> None:
    request.state.pricelake_user = user


def require_editor(request: Request) -> User:
    if not (user := user_of(request)).may_edit:
        raise Forbidden(
            "This needs a role that may edit DAGs. Ask an administrator of Airflow."
            if request.app.state.airflow
            else "This needs the link with a token that `pricelake serve` printed. Open it first."
        )
    return user


Editor = Annotated[User, Depends(require_editor)]


def check_write(request: Request) -> None:
    """Refuse a write before its body is read."""
    require_editor(request)
    headers = request.headers
    # Browsers send the first only over HTTPS and to loopback. What sends neither is no browser.
    if "sec-fetch-site" in headers:
        is_ours = headers["sec-fetch-site"] == "same-origin"
    else:
        is_ours = "origin" not in headers or urlsplit(headers["origin"]).netloc == headers["host"]
    if not is_ours:
        raise Forbidden("A page of another origin asked for this change, so it was not made.")
    if "transfer-encoding" in headers:
        raise PricelakeError("Send the request with a Content-Length.")
    if int(headers.get("content-length", 0)) > MAX_UPLOAD_MB * 10**6:
        raise TooLarge(
            f"An upload may have up to {MAX_UPLOAD_MB} MB. Compress it, or use the command line."
        )


class TokenLogin:
    """The login of `serve`: a browser that opens the link with the token keeps it as a cookie."""

    def __init__(self, port: int) -> None:
        self.token = secrets.token_urlsafe(32)
        self._cookie = f"pricelake-{port}"  # Cookies do not tell ports apart.

    def _fits(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self.token.encode())

    def __call__(self, app: ASGIApp) -> ASGIApp:
        """As a middleware. Starlette's own kind would copy each reply through a stream."""

        async def reply(scope: Scope, receive: Receive, send: Send) -> None:
            answer = self._check(Request(scope)) if scope["type"] == "http" else None
            await (answer or app)(scope, receive, send)

        return reply

    def _check(self, request: Request) -> Response | None:
        if self._fits(request.query_params.get("token", "")):
            reply = RedirectResponse("/", 303, {"Cache-Control": "no-store"})
            secure = request.url.scheme == "https"
            reply.set_cookie(self._cookie, self.token, httponly=True, secure=secure)
            return reply
        if self._fits(request.cookies.get(self._cookie, "")):
            name = f"token holder at {request.client.host}" if request.client else "token holder"
            sign_in(request, User(name, may_edit=True, is_admin=True))
        return None
