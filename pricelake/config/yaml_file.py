"""YAML files that people write, read into models. Each mistake names its file, key and fix."""

import difflib
import io
import json
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import CommentMark
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.tokens import CommentToken

from pricelake.core.currencies import checked_currency
from pricelake.core.errors import PricelakeError

MAX_BYTES = 1 << 20
Currency = Annotated[str, AfterValidator(checked_currency)]


class _Located(dict[Any, Any]):
    lines: dict[str, int]
    """The line of each key."""
    texts: dict[str, str]
    """Each plain value, as it was typed."""


class _LocatedList(list[Any]):
    lines: list[int]


class _Constructor(SafeConstructor):
    def construct_document(self, node: Node) -> Any:
        """Aliases can make a small file endless, so it is measured before it is built."""
        waiting, size = [node], 0
        while waiting:
            one = waiting.pop()
            if (size := size + 4 + len(one.value)) > 4 * MAX_BYTES:
                raise ValueError("its aliases repeat too much. Make it smaller.")
            if isinstance(one.value, str):
                one.value.encode()  # An escape may give half a character, which nothing can store.
            else:
                waiting += chain(*one.value) if isinstance(one, MappingNode) else one.value
        return super().construct_document(node)

    def located(self, node: MappingNode) -> Iterator[_Located]:
        yield (mapping := _Located())
        mapping.update(self.construct_mapping(node))
        mapping.lines = {str(key.value): key.start_mark.line + 1 for key, _ in node.value}
        mapping.texts = {str(k.value): v.value for k, v in node.value if isinstance(v.value, str)}

    def located_list(self, node: SequenceNode) -> Iterator[_LocatedList]:
        yield (items := _LocatedList())
        items.extend(self.construct_sequence(node))
        items.lines = [item.start_mark.line + 1 for item in node.value]


_Constructor.add_constructor("tag:yaml.org,2002:map", _Constructor.located)
_Constructor.add_constructor("tag:yaml.org,2002:seq", _Constructor.located_list)


class _TextConstructor(_Constructor):
    pass


for _tag in ("null", "bool", "int", "float", "timestamp"):
    _TextConstructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _Constructor.construct_scalar)


class Mistake(NamedTuple):
    text: str
    line: int | None = None


class Mistakes(PricelakeError):
    """For a page that shows each one at its line."""

    def __init__(self, message: str, each: Sequence[Mistake] = ()) -> None:
        super().__init__(message)
        self.each = each


class _UnknownKey(ValueError):
    def __init__(self, key: str, fix: str) -> None:
        super().__init__(f"unknown key {key!r}. {fix}")
        self.key = key


class Section(BaseModel):
    """A mapping with known keys. A field's description is the fix that its errors show."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    long_keys: ClassVar[tuple[str, ...]] = ()
    """Under these, a path of keys is hard to follow, so a mistake also names its line."""
    as_typed: ClassVar[bool] = False
    """Whether values are read as text, so that 007 keeps its zeros. Mistakes name their line."""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        known = {field.alias or name: field for name, field in cls.model_fields.items()}
        for key in given:
            if key not in known:
                near = difflib.get_close_matches(str(key), known, 1)
                keys = ", ".join(name for name, field in known.items() if not field.exclude)
                fix = f"Did you mean {near[0]!r}?" if near else f"The keys here are: {keys}."
                outer, _, inner = str(key).partition(".")
                if inner and outer in known:
                    fix = f"Write `{outer}: {{{inner}: ...}}`."
                raise _UnknownKey(key, fix)
        return {key: value for key, value in given.items() if value is not None}


Model = TypeVar("Model", bound=Section)


def load(path: Path, model: type[Model], context: object = None, /, **known: object) -> Model:
    (content := parse(path, read(path), model)).update(known)
    return check(str(path), model, content, context)


def read(path: Path) -> bytes:
    """No more of it than `parse` needs to refuse it."""
    try:
        with path.open("rb") as source:
            return source.read(MAX_BYTES + 1)
    except OSError as error:
        raise PricelakeError(f"{path}: cannot be read as YAML: {error}") from error


def parse(path: Path, raw: bytes, model: type[Section]) -> dict[str, object]:
    """`path` is only for the errors."""
    if len(raw) > MAX_BYTES:
        raise PricelakeError(f"{path}: larger than the limit of {MAX_BYTES >> 10} KB.")
    yaml, source = YAML(typ="safe"), io.BytesIO(raw)
    yaml.Constructor = _TextConstructor if model.as_typed else _Constructor
    source.name = str(path)
    try:
        content = yaml.load(source) or {}
    except ReaderError as error:
        is_text = error.encoding == "unicode"  # Then its position does not count bytes.
        at = raw.find(chr(error.character).encode()) if is_text else error.position
        fix = "Remove its control character." if is_text else "Save the file as UTF-8."
        line = raw.count(b"\n", 0, at) + 1
        raise PricelakeError(f"{path}, line {line}: cannot be read as YAML. {fix}") from error
    except Exception as error:  # An odd tag or key gives almost any kind.
        # Of a key that is given twice, it quotes both values.
        why = re.sub(r'(key "proxy") with value.*', r"\1", str(error))
        raise PricelakeError(f"{path}: cannot be read as YAML: {why}") from None
    if not isinstance(content, dict):
        if model.as_typed:
            first = next(iter(model.model_fields))
            raise PricelakeError(f"{path}, line 1: begin the file with `{first}:`.")
        raise PricelakeError(f"{path}: expected lines of the form `key: value`.")
    return content


def as_typed(mapping: dict[Any, Any]) -> dict[Any, Any]:
    """With the text of what YAML took for a number, a date or a truth value, such as 007."""
    texts = mapping.texts if isinstance(mapping, _Located) else {}
    return {key: None if one is None else texts.get(str(key), one) for key, one in mapping.items()}


def is_as_typed(mapping: dict[Any, Any], key: object) -> bool:
    """Whether a key reads as it was typed, which 007 does not."""
    return not isinstance(mapping, _Located) or str(key) in mapping.lines


def overlaid(
    below: dict[Any, Any], above: dict[Any, Any], *, without: Collection[object]
) -> dict[Any, Any]:
    """The keys of both, each still with its line. `without` are left out of `below`."""
    both = _Located({key: below[key] for key in below if key not in without} | above)
    both.lines, both.texts = {}, {}
    for part in (below, above):
        both.texts = {key: text for key, text in both.texts.items() if key not in part}
        if isinstance(part, _Located):
            both.lines |= part.lines
            both.texts |= part.texts
    return both


def parse_value(text: str) -> object:
    try:
        return YAML(typ="safe").load(text)
    except Exception as error:
        raise PricelakeError(
            f"{text!r:.60} cannot be read as YAML. Put quotes around it."
        ) from error


def edit(path: Path, model: type[Model], changes: Mapping[str, object]) -> None:
    """Set keys, or with None remove them, keeping the file's comments. A dot stands for nesting."""
    nested = {tuple(key.split(".")): value for key, value in changes.items()}
    text = edited(path, read(path) if path.exists() else b"", nested)
    check(str(path), model, YAML(typ="safe").load(text) or {})
    write(path, text)


def edited(path: Path, raw: bytes, changes: Mapping[tuple[Any, ...], object]) -> str:
    """The text of a file that holds `raw`, with a new value at each of these paths of keys."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, MAX_BYTES
    yaml.indent(sequence=4, offset=2)
    text, content = "", None
    if raw:
        parse(path, raw, Section)
        content = yaml.load(raw)
        # A file of only comments has no mapping to hold them.
        text = "" if content is not None else raw.decode("utf-8-sig").rstrip("\n") + "\n"
    content, loose = content or {}, ""
    for (*outer, last), value in changes.items():
        section = content
        for step in outer:
            if not isinstance(section.get(step), dict):
                section[step] = {}
            section = section[step]
        if value is None:
            section.pop(last, None)
        elif isinstance(value, list) and isinstance(section.get(last), CommentedSeq):
            loose += _edit_list(section[last], value)
        else:
            section[last] = value
    yaml.dump(content, written := io.StringIO())
    written.write(loose)
    if len(written.getvalue().encode()) > MAX_BYTES:
        raise PricelakeError(f"{path}: it would pass the limit of {MAX_BYTES >> 10} KB.")
    return text.lstrip("\n") + written.getvalue()


def with_key_renamed(raw: bytes, under: str, old: object, new: str) -> str:
    """The text with another name for a key of a top-level mapping, and no other change."""
    text = raw.decode(json.detect_encoding(raw))
    line, column = YAML().load(text)[under].lc.key(old)
    lines = text.split("\n")
    typed = new if isinstance(parse_value(new), str) else json.dumps(new)
    rest = re.sub(rf"""["']?{re.escape(str(old))}["']?""", typed, lines[line][column:], count=1)
    lines[line] = lines[line][:column] + rest
    return "\n".join(lines)


def write(path: Path, text: str) -> None:
    """All at once. The file keeps its mode, and a link to it stays one."""
    path = path.resolve()
    aside = path.with_name(f".{path.name}.edited")
    aside.write_text(text, "utf-8")
    if path.exists():
        shutil.copymode(path, aside)
    aside.replace(path)


def _edit_list(items: CommentedSeq, wanted: list[object]) -> str:
    """Edit it in place. Returns the lines of comment that followed the items which were removed."""
    loose, kept = "", set(wanted)
    for at in reversed(range(len(items))):
        if items[at] not in kept:
            if comment := items.ca.items.get(at, [None])[0]:
                loose = comment.value.partition("\n")[2] + loose
            del items[at]
    had, last = set(items), len(items) - 1
    items.extend([item for item in wanted if item not in had])
    if last < len(items) - 1 and (comment := items.ca.items.get(last, [None])[0]):
        # What follows the list is kept with its last item.
        beside, _, below = comment.value.partition("\n")
        comment.value = f"{beside}\n"
        items.ca.items[len(items) - 1] = [CommentToken(f"\n{below}", CommentMark(0))] + [None] * 3
    return loose


def check(
    where: str, model: type[Model], content: Mapping[str, object], context: object = None
) -> Model:
    try:
        return model.model_validate(content, context=context)
    except ValidationError as error:
        each, told = [], []
        for found in error.errors():
            each.append(mistake := Mistake(_explain(model, found), _line(content, found)))
            is_long = model.as_typed or any(key in model.long_keys for key in found["loc"][:1])
            line = f", line {mistake.line}" if mistake.line and is_long else ""
            told.append(f"{where}{line}: {mistake.text}")
        raise Mistakes("\n".join(told), each) from None
    except (OverflowError, RecursionError) as error:
        raise PricelakeError(f"{where}: a value is too large or too deep ({error}).") from None


def _line(content: Any, mistake: Mapping[str, Any]) -> int | None:
    path = mistake["loc"]
    if isinstance(error := mistake.get("ctx", {}).get("error"), _UnknownKey):
        path = (*path, error.key)
    return line_of(content, path)


def line_of(content: Any, path: Sequence[object]) -> int | None:
    """Where a path of keys and indexes leads, in what `parse` gave."""
    line = None
    for step in path:
        if isinstance(content, _Located) and step in content:
            line, content = content.lines.get(str(step), line), content[step]
        elif isinstance(content, _LocatedList) and isinstance(step, int) and step < len(content):
            line, content = content.lines[step], content[step]
    return line


def _explain(model: Any, mistake: Mapping[str, Any]) -> str:
    key = ".".join(str(step) for step in mistake["loc"] if step != "[key]")
    if mistake["type"] == "value_error":
        return f"{key}: {mistake['ctx']['error']}".removeprefix(": ")
    fix = ""
    for step in mistake["loc"]:
        if field := getattr(model, "model_fields", {}).get(step):
            fix, model = field.description or fix, field.annotation
        elif isinstance(step, int):
            model = next(iter(get_args(model)), None)
    given = mistake["input"]
    shown = f" (not {given!r:.60})" if isinstance(given, str | int | float) else ""
    problem = "missing" if mistake["type"] == "missing" else mistake["msg"].lower() + shown
    if given is None:
        problem = "it has no value. Put quotes around one that begins with #"
    elif mistake["type"] == "model_type":
        problem = f"it takes keys of its own{shown}"
    return f"{key}: {problem}. {fix}".strip()
