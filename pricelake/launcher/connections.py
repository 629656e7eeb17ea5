"""Hands on the secrets that are kept in Airflow's connections, which only a task can read."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from pricelake.config.secrets import Secret
from pricelake.config.sites import Site
from pricelake.lake.home import Home


def export_secrets(connection: Callable[[str], Any], home: Home, site: Site | None = None) -> None:
    """Into the task's environment, which ends with it. `connection` is `Connection.get`."""
    values = [(site and site.proxy) or home.settings.proxy]
    if site:
        values += [*site.secrets.values(), *site.headers.values(), *site.cookies.values()]
    for secret in values:
        if isinstance(secret, Secret) and secret.connection:
            found = connection(secret.connection)
            value = _url(found) if secret.field == "url" else getattr(found, secret.field)
            os.environ[secret.task_variable] = value or ""


def _url(connection: Any) -> str:
    scheme, _, host = (connection.host or "").rstrip("/").rpartition("://")
    login = ":".join(quote(part or "", safe="") for part in (connection.login, connection.password))
    user = "" if login == ":" else f"{login}@"
    port = f":{connection.port}" if connection.port else ""
    return f"{scheme or 'http'}://{user}{host}{port}" if host else ""
