"""A value that a file does not hold: it names an environment variable or an Airflow connection."""

import os
from typing import Literal

from pydantic import model_validator

from pricelake.config.yaml_file import Section
from pricelake.core.errors import PricelakeError

MASK = "_secret_"  # The same in a URL, in HTML and in JSON.


class Secret(Section):
    env: str | None = None
    connection: str | None = None
    field: Literal["login", "password", "url"] = "password"

    @property
    def task_variable(self) -> str:
        """The environment variable in which an Airflow task hands on the connection's value."""
        return f"PRICELAKE_CONNECTION_{self.connection}_{self.field}" if self.connection else ""

    def value(self, what: str) -> str:
        """What Airflow hands on comes before the environment. `what` begins the error."""
        if value := os.environ.get(self.task_variable) or os.environ.get(self.env or ""):
            return value
        fix = (
            f"Set the environment variable {self.env}."
            if self.env
            else f"Run it in Airflow, with a {self.field.replace('url', 'host')} in the connection "
            f"{self.connection}, or give the secret an `env` too."
        )
        raise PricelakeError(f"{what} has no value. {fix}")

    @model_validator(mode="before")
    @classmethod
    def _is_a_source(cls, given: object) -> object:
        # Refused here, as pydantic's own error would quote what may be the secret itself.
        if not (isinstance(given, dict) and (given.get("env") or given.get("connection"))):
            raise ValueError("say where it is kept: {env: NAME} or {connection: ID}.")
        return given
