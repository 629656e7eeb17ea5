"""The journal of what users have taught of a site's pages."""

from collections.abc import Sequence

import pyarrow as pa
from pydantic import TypeAdapter

from pricelake.core.template import Lesson
from pricelake.lake import journal
from pricelake.lake.storage import Lake

FOLDER = "lessons"
SCHEMA = pa.schema({"event": pa.string(), "lesson": pa.string()})
_LESSON = TypeAdapter(Lesson)


def read(lake: Lake, site: str) -> list[Lesson]:
    """Those in force, the oldest first."""
    in_force: dict[Lesson, None] = {}
    for row in journal.read(lake, f"{FOLDER}/site={site}"):
        in_force.pop(lesson := _LESSON.validate_json(row["lesson"]), None)
        if row["event"] == "taught":
            in_force[lesson] = None
    return list(in_force)


def record(lake: Lake, site: str, taught: Sequence[Lesson], forgotten: Sequence[Lesson]) -> None:
    events = [*(("forgotten", one) for one in forgotten), *(("taught", one) for one in taught)]
    rows = [{"event": event, "lesson": _LESSON.dump_json(one).decode()} for event, one in events]
    journal.append(lake, f"{FOLDER}/site={site}", rows, SCHEMA)
