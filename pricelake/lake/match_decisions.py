"""What users have decided about matches: one file a decision, never edited or removed."""

import uuid
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ValidationError

from pricelake.core.errors import PricelakeError
from pricelake.lake.storage import FORMAT, Lake

Action = Literal["confirm", "split"]
_FOLDER = "decisions/match"


class Decision(BaseModel):
    """That an offer is, or is not, the same product as each of some others."""

    format: int = FORMAT
    action: Action
    offer_id: int
    other_ids: list[int]


def keys(lake: Lake) -> list[str]:
    """Oldest first."""
    return lake.keys(_FOLDER)


def record(lake: Lake, action: Action, offer_id: int, other_ids: Sequence[int]) -> None:
    """Decisions are numbered, as clocks of machines may disagree."""
    decision = Decision(action=action, offer_id=offer_id, other_ids=list(other_ids))
    name = f"{len(keys(lake)) + 1:08}-{uuid.uuid4().hex[:8]}"
    lake.put_json(f"{_FOLDER}/{name}.json", decision.model_dump())


def read(lake: Lake, key: str) -> Decision:
    try:
        return Decision.model_validate(lake.read_json(key))
    except ValidationError as error:
        raise PricelakeError(
            f"{key} in the lake is not a match decision. Restore it from a backup."
        ) from error
