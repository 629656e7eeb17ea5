"""What users searched for, and when. Nothing is kept unless `log_searches` is set."""

import logging
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq

from lake import journal, text
from lake.home import Home
from lake.schema import TIME
from lake.storage import Lake

FOLDER = "searches"
SCHEMA = pa.schema({"query": pa.string(), "searched_at": TIME})

logger = logging.getLogger(__name__)


def record(home: Home, query: str) -> None:
    """A log that cannot be written stops no search."""
    if home.settings.log_searches and (words := text.tidy(query)):
        row = {"query": words, "searched_at": datetime.now(UTC)}
        try:
            journal.append(home.lake, FOLDER, pa.Table.from_pylist([row], SCHEMA))
        except OSError as error:
            logger.warning("Cannot log the search: %s", error)


def latest(lake: Lake, count: int) -> list[str]:
    queries = []
    for key in lake.keys(FOLDER)[-count:]:
        with lake.open(key) as file:
            queries += pq.ParquetFile(file).read()["query"].to_pylist()
    return queries
