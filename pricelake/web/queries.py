"""Query strings as typed parameters, and the warehouse's rows as typed replies."""

from typing import Annotated, Any, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel, Field, model_validator

from pricelake.core.formatting import sql_columns
from pricelake.search.request import MAX_QUERY
from pricelake.search.warehouse import Warehouse

MAX_LIMIT = 100
MAX_OFFSET = 1_000_000
Model = TypeVar("Model", bound=BaseModel)
FromQuery = Annotated[Model, Query()]


class Params(BaseModel):
    """A query string."""

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends the fields that were left empty too."""
        return {name: value for name, value in given.items() if value not in ("", None)}


class Paging(Params):
    limit: int = Field(default=50, ge=1, le=MAX_LIMIT, description="How many rows to give.")
    offset: int = Field(default=0, ge=0, le=MAX_OFFSET, description="How many rows to skip.")


class SiteParams(Paging):
    site: str | None = Field(default=None, max_length=MAX_QUERY, description="Only this site.")


class Rows(BaseModel, Generic[Model]):
    total: int
    offset: int
    limit: int
    rows: list[Model]


def select(warehouse: Warehouse, model: type[Model], rest: str, *values: object) -> list[Model]:
    """The columns that a model names, from a query that begins at its FROM."""
    columns = sql_columns(model.model_fields)
    return [model(**row) for row in warehouse.sql(f"SELECT {columns} {rest}", values)]


def select_page(
    warehouse: Warehouse, model: type[Model], page: Paging, rest: str, *values: object
) -> Rows[Model]:
    rows = select(warehouse, model, f"{rest} LIMIT {page.limit} OFFSET {page.offset}", *values)
    if page.offset or (total := len(rows)) == page.limit:
        total = warehouse.sql(f"SELECT count(*) AS total FROM ({rest})", values)[0]["total"]
    return Rows(total=total, offset=page.offset, limit=page.limit, rows=rows)
