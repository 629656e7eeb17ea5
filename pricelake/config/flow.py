"""A site file's flow: its steps and its login. See docs/reference/flows.md."""

import difflib
import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from pricelake.config.selectors import FlowSelector, Template, checked_template, checked_xpath
from pricelake.config.yaml_file import Section
from pricelake.core.offer import STATED_FIELDS

EXTRACTOR = "flow"
"""That of each observation that an `offer` step makes."""
MAX_VALUES = 10_000
MAX_DEPTH = 40
GIVEN_VARIABLES = ("queries", "url")


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name) or name in GIVEN_VARIABLES:
        raise ValueError(
            f"{name!r} cannot name a variable. Use letters, digits and '_', with no '$', "
            f"and not {' or '.join(GIVEN_VARIABLES)}."
        )
    return name


def offer_field(name: str) -> str:
    if name not in STATED_FIELDS:
        raise ValueError(f"not a field of an offer. Use one of: {', '.join(STATED_FIELDS)}.")
    return name


def _json(given: object) -> object:
    if isinstance(given, dict):
        if any(str(key).startswith("$") and value is None for key, value in given.items()):
            checked_template(given)  # An unquoted {$query}.
        return {str(key): _json(value) for key, value in given.items()}
    if isinstance(given, list):
        return [_json(value) for value in given]
    return given if isinstance(given, int | float | None) else checked_template(given)


def _items(given: object) -> FlowSelector | list[str]:
    if isinstance(given, list):
        return [checked_template(item) for item in given]
    return FlowSelector.model_validate(given)


def _step(given: object) -> "Step":
    keys = [str(key) for key in given] if isinstance(given, dict) else [str(given)]
    verbs = [key for key in keys if key in STEPS]
    if len(verbs) > 1:
        raise ValueError(f"`{verbs[0]}` and `{verbs[1]}` are two steps. Begin each with `- `.")
    if not (verbs and isinstance(given, dict)):
        near = [verb for key in keys for verb in difflib.get_close_matches(key, STEPS, 1)]
        fix = f"Did you mean `{STEPS[near[0]].example}`?" if near else f"Use: {', '.join(STEPS)}."
        raise ValueError(f"not a step. {fix}")
    kind = STEPS[verbs[0]]
    for name, field in kind.model_fields.items():
        if field.is_required() and given.get(key := field.alias or name) is None:
            raise ValueError(f"`{key}` is missing or empty. Write such as `{kind.example}`.")
    return kind.model_validate(given | {"line": getattr(given, "lines", {}).get(verbs[0], 0)})


def _bounded(steps: object) -> object:
    """YAML's aliases can make a small file endless."""
    waiting = [(steps, 0)]
    for _ in range(MAX_VALUES):
        if not waiting:
            return steps
        value, depth = waiting.pop()
        if depth > MAX_DEPTH:
            break
        if isinstance(value, dict | list):
            inner = value.values() if isinstance(value, dict) else value
            waiting += [(one, depth + 1) for one in inner]
    raise ValueError(f"more than {MAX_VALUES} values, or {MAX_DEPTH} levels. Make it smaller.")


class Step(Section):
    example: ClassVar[str]
    line: int = Field(default=0, exclude=True)

    @classmethod
    def verb(cls) -> str:
        return cls.example.partition(":")[0]


Variable = Annotated[str, AfterValidator(_variable)]
Function = Annotated[str, AfterValidator(checked_xpath)]
Steps = Annotated[list[Annotated[Step, PlainValidator(_step)]], BeforeValidator(_bounded)]
Header = Annotated[str, Field(pattern=r"^[\w-]+$")]


class Get(Step):
    example = "get: /search?q={$query}"
    get: Template
    headers: dict[Header, Template] = Field(default={})


class Post(Step):
    example = 'post: /search, fill: {q: "{$query}"}'
    post: Template
    fill: dict[str, Template] = Field(default={})
    body: Annotated[Any, AfterValidator(_json)] = Field(default=None, alias="json")
    headers: dict[Header, Template] = Field(default={})

    @model_validator(mode="after")
    def _one_body(self) -> Self:
        if self.fill and self.body is not None:
            raise ValueError("give `fill` or `json`, not both.")
        return self


class Follow(Step):
    example = "follow: a.details"
    follow: FlowSelector


class Submit(Step):
    example = 'submit: form.search, fill: {q: "{$query}"}'
    submit: FlowSelector
    fill: dict[str, Template] = Field(default={})
    click: FlowSelector | None = None


class Loop(Step):
    do: Steps
    limit: int = Field(default=1000, ge=1, le=100_000)


class For(Loop):
    example = "for: query, in: $queries, do: [...]"
    variable: Variable = Field(alias="for")
    items: Annotated[FlowSelector | list[str], PlainValidator(_items)] = Field(alias="in")
    limit: int = Field(default=10_000, ge=1, le=100_000)


class Pages(Loop):
    example = "pages: auto, do: [...]"
    pages: FlowSelector


class While(Loop):
    example = "while: form.more, do: [...]"
    test: FlowSelector = Field(alias="while")


class If(Step):
    example = "if: .results, then: [...]"
    test: FlowSelector = Field(alias="if")
    then: Steps
    otherwise: Steps = Field(default=[], alias="else")


class Try(Step):
    example = "try: [...], else: [...]"
    steps: Steps = Field(alias="try")
    otherwise: Steps = Field(default=[], alias="else")


class Expect(Step):
    example = "expect: .results"
    expect: FlowSelector


class Set(Step):
    example = "set: {brand: h1}"
    values: dict[Variable, FlowSelector] = Field(alias="set")


class Drop(Step):
    example = "drop: .advert"
    drop: FlowSelector


class Edit(Step):
    example = "edit: form, attributes: {action: /search}"
    edit: FlowSelector
    attributes: dict[Annotated[str, Field(pattern=r"^[A-Za-z_][\w-]*$")], Template]


class Read(Step):
    example = "read: page"
    read: Literal["page", "products"]


class MakeOffer(Step):
    example = "offer: {name: h1, price: .price}"
    offer: dict[Annotated[str, AfterValidator(offer_field)], FlowSelector]

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if "name" not in self.offer:
            raise ValueError(f"an offer needs a `name`. Write such as `{self.example}`.")
        return self


_REQUESTS = (Get, Post, Follow, Submit)
_CONTROLS = (For, Pages, While, If, Try, Expect)
_ACTIONS = (Set, Drop, Edit, Read, MakeOffer)
STEPS: dict[str, type[Step]] = {kind.verb(): kind for kind in (*_REQUESTS, *_CONTROLS, *_ACTIONS)}


class Login(Section):
    steps: Steps = Field(min_length=1, description="List the steps that log in.")
    lapsed: FlowSelector = Field(description="Select what only a visitor who is logged out sees.")
