"""The journal of a site's URL rules: what was learned, retired, pinned and banned."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Literal

import pyarrow as pa

from pricelake.core.url_rules import Rule
from pricelake.lake import journal, renames
from pricelake.lake.storage import Lake

FOLDER = "url_rules"

Event = Literal["learned", "checked", "retired", "pinned", "banned", "released"]


@dataclass(frozen=True)
class Entry:
    """One thing that happened to a rule."""

    rule: Rule
    event: Event
    batch_id: str | None = None
    pages: int = 0
    """How many pages it rightly joined URLs of, in that batch."""
    held_out: int = 0
    """How many of those had no part in proposing it."""
    example: list[str] = field(default_factory=list)
    """Two URLs that it joined: wrongly if it was retired, else rightly."""


_RULE_COLUMNS = [column.name for column in fields(Rule)]
SCHEMA = pa.schema(
    {
        **dict.fromkeys((*_RULE_COLUMNS, "event", "batch_id"), pa.string()),
        **dict.fromkeys(("pages", "held_out"), pa.int64()),
        "example": pa.list_(pa.string()),
    }
)


@dataclass(frozen=True)
class Rulebook:
    """All that has happened to a site's rules, the oldest first."""

    entries: Sequence[Entry] = ()

    @property
    def version(self) -> int:
        """How many changes there have been."""
        return sum(entry.event != "checked" for entry in self.entries)

    @property
    def states(self) -> dict[Rule, str]:
        """Each rule, in the order in which they apply: active, retired, pinned or banned."""
        learned: dict[Rule, str] = {}
        decided: dict[Rule, str] = {}
        for entry in self.entries:
            if entry.event == "learned":
                learned.pop(entry.rule, None)  # It was validated after all those in force.
                learned[entry.rule] = "active"
            elif entry.event == "retired":
                learned[entry.rule] = "retired"
            elif entry.event == "released":
                decided.pop(entry.rule, None)
            elif entry.event != "checked":
                decided[entry.rule] = entry.event
        return learned | decided

    def that_are(self, *states: str) -> list[Rule]:
        return [rule for rule, state in self.states.items() if state in states]

    @property
    def in_force(self) -> list[Rule]:
        return self.that_are("active", "pinned")


def read(lake: Lake, site: str) -> Rulebook:
    rows = journal.read(lake, f"{FOLDER}/site={site}")
    return Rulebook([Entry(Rule(*map(row.pop, _RULE_COLUMNS)), **row) for row in rows])


def read_all(lake: Lake) -> dict[str, Rulebook]:
    sites = {key.split("/")[1].removeprefix("site=") for key in lake.keys(FOLDER)}
    return {site: read(lake, site) for site in sorted(sites.difference(renames.read(lake)))}


def record(lake: Lake, site: str, entries: Sequence[Entry]) -> None:
    if entries:
        rows = [asdict(entry) | asdict(entry.rule) for entry in entries]
        journal.append(lake, f"{FOLDER}/site={site}", rows, SCHEMA)
