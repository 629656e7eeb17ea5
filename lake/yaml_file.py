"""YAML files that people write, read into models. Each mistake names its file, key and fix."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from lake.errors import PricelakeError

MAX_BYTES = 256 << 10


class Section(BaseModel):
    """A mapping with known keys. A field's description is the fix that its errors show."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                near = difflib.get_close_matches(str(key), cls.model_fields, 1)
                keys = ", ".join(name for name, f in cls.model_fields.items() if not f.exclude)
                fix = f"Did you mean {near[0]!r}?" if near else f"The keys here are: {keys}."
                raise ValueError(f"unknown key {key!r}. {fix}")
        return {key: value for key, value in given.items() if value is not None}


Model = TypeVar("Model", bound=Section)


def load(path: Path, model: type[Model], **known: object) -> Model:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise PricelakeError(f"{path}: larger than the limit of {MAX_BYTES >> 10} KB.")
        with path.open("rb") as source:
            content = YAML(typ="safe").load(source) or {}
    except (OSError, YAMLError, ValueError, RecursionError) as error:
        raise PricelakeError(f"{path}: cannot be read as YAML: {error}") from error
    if not isinstance(content, dict):
        raise PricelakeError(f"{path}: expected lines of the form `key: value`.")
    return check(str(path), model, content | known)


def check(where: str, model: type[Model], content: Mapping[str, object]) -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        mistakes = [f"{where}: {_explain(model, mistake)}" for mistake in error.errors()]
        raise PricelakeError("\n".join(mistakes)) from None


def _explain(model: Any, mistake: Mapping[str, Any]) -> str:
    key = ".".join(str(step) for step in mistake["loc"] if step != "[key]")
    if mistake["type"] == "value_error":
        return f"{key}: {mistake['ctx']['error']}".removeprefix(": ")
    fix = ""
    for step in mistake["loc"]:
        if field := getattr(model, "model_fields", {}).get(step):
            fix, model = field.description or fix, field.annotation
    given = mistake["input"]
    shown = f" (not {given!r:.60})" if isinstance(given, str | int | float) else ""
    problem = "missing" if mistake["type"] == "missing" else mistake["msg"].lower() + shown
    return f"{key}: {problem}. {fix}".strip()
