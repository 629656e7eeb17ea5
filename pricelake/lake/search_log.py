"""What users searched for, and when. Nothing is kept unless `log_searches` is set.

Every search calls this, so it imports the lake and the settings only when it needs them.
"""

import logging
from contextlib import suppress
from datetime import UTC, datetime

from pricelake.core import text
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home

FOLDER = "searches"

logger = logging.getLogger(__name__)


def record(home: Home, query: str) -> None:
    """A log that cannot be written stops no search."""
    words = text.tidy(query)
    try:
        if words and (home.path / "settings.yaml").exists() and home.settings.log_searches:
            from pricelake.lake import journal

            row = {"query": words, "searched_at": datetime.now(UTC)}
            journal.append(home.open_lake(patient=False), FOLDER, [row], schema=None)
    except (OSError, PricelakeError) as error:
        logger.warning("The search was not logged: %s", error)


def latest(home: Home, count: int) -> list[str]:
    import pyarrow.parquet as pq

    queries = []
    for key in home.lake.keys(FOLDER)[-count:]:
        with suppress(FileNotFoundError), home.lake.open(key) as file:
            queries += pq.ParquetFile(file).read()["query"].to_pylist()
    return queries
