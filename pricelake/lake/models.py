"""The user's models, HOME/models/NAME.sql: what each says, what it uses, and its mistakes."""

import re
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, takewhile
from pathlib import Path

import duckdb
from pydantic import BaseModel

from pricelake.core.errors import PricelakeError
from pricelake.lake import generations
from pricelake.lake.home import Home
from pricelake.lake.storage import Lake

FAILURES = "model_failures.json"
"""In a build's folder: why each model that has no table has none."""
CREATE = "CREATE TEMP TABLE model_rows AS "

_MAX_BYTES = 1 << 20
_FILE_NAME = re.compile(r"[a-z_][a-z0-9_]{0,62}\.sql")  # Postgres cuts a longer name short.
_TOKEN = re.compile(r'"([^"]*)"|(\w+|.)', re.DOTALL)


class Model(BaseModel):
    sql: str
    uses: list[str]

    @property
    def description(self) -> str:
        """The comment that the file begins with."""
        lines = takewhile(lambda line: line.startswith("--"), self.sql.strip().splitlines())
        return " ".join(word for line in lines for word in line.lstrip("-").split())


class Models(BaseModel):
    runnable: dict[str, Model] = {}
    """Each comes after those that it uses."""
    mistakes: dict[str, str] = {}


def read_models(home: Home) -> Models:
    found, mistakes = _read_files(home.models)
    while True:
        try:
            order = list(TopologicalSorter({n: m.uses for n, m in found.items()}).static_order())
            break
        except CycleError as error:
            cycle = error.args[1][::-1]
            for name in cycle[1:]:
                mistakes[name] = describe(name, f"It is in a cycle: {' uses '.join(cycle)}.")
                del found[name]
    runnable = {name: found[name] for name in order if name in found}
    return Models(runnable=runnable, mistakes=mistakes)


def check(home: Home) -> None:
    """Raise the mistakes that show without running a model."""
    if mistakes := read_models(home).mistakes:
        raise PricelakeError("\n".join(mistakes.values()))


def failures(lake: Lake, generation: generations.Generation) -> dict[str, str]:
    file = generations.files(lake, generation.build_id).get(FAILURES)
    return dict(lake.read_json(file.key)) if file and lake.exists(file.key) else {}


def remarks(home: Home) -> list[str]:
    """What the last build left out, and the mistakes that have been made since."""
    found = {}
    with suppress(PricelakeError):  # Damage to the lake is for a build to report.
        if published := generations.current(home.lake):
            found = failures(home.lake, published)
    return list((found | read_models(home).mistakes).values())


def describe(name: str, cause: str) -> str:
    return f"models/{name}.sql makes no table. {cause}"


def explain(error: duckdb.Error) -> str:
    """DuckDB's message, with the line's number in place of its copy of the line."""
    message, *line = re.split(r"\s*\nLINE (\d+):", str(error), maxsplit=1)
    return "".join(f"Line {number}: " for number in line[:1]) + " ".join(message.split())


def _read_files(folder: Path) -> tuple[dict[str, Model], dict[str, str]]:
    found, mistakes = {}, {}
    for path in sorted(folder.rglob("*.[sS][qQ][lL]")):
        file = path.relative_to(folder)
        if any(part.startswith(".") for part in file.parts):
            continue
        shown = file.as_posix().encode(errors="replace").decode()
        if not _FILE_NAME.fullmatch(shown):
            mistakes[shown] = (
                f"models/{shown} makes no table. Put it straight in models/, with a name such as "
                "price_gaps.sql: up to 63 small letters, digits and _, and no digit first."
            )
            continue
        try:
            found[path.stem] = _read(path)
        except PricelakeError as error:
            mistakes[path.stem] = describe(path.stem, str(error))
    return found, mistakes


def _read(path: Path) -> Model:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise PricelakeError(f"It is over the limit of {_MAX_BYTES >> 20} MB.")
        sql = path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        sql = "\0"
    except OSError as error:
        raise PricelakeError(f"It cannot be read: {error.strerror}.") from error
    if "\0" in sql:
        raise PricelakeError("It is not UTF-8 text. Save it as UTF-8.")
    with duckdb.connect(config={"enable_external_access": False}) as db:
        try:
            kinds = [statement.type.name for statement in db.extract_statements(sql)]
            if kinds not in (["SELECT"], ["MULTI"]):  # A PIVOT is MULTI.
                has = ", ".join(kinds) or "no statement"
                raise PricelakeError(f"A model is one SELECT, but this has: {has}.")
            db.extract_statements(CREATE + sql)
        except duckdb.Error as error:
            hint = " A model is plain SQL, with no Jinja: write custom.NAME." if "{{" in sql else ""
            raise PricelakeError(explain(error) + hint) from error
    return Model(sql=sql, uses=_uses(sql))


def _uses(sql: str) -> list[str]:
    """Each NAME of a `custom.NAME` outside comments and strings."""
    text = sql.encode()
    starts = [at for at, _ in duckdb.tokenize(sql)]
    tokens = (
        _TOKEN.match(text[a:b].decode(errors="replace")) for a, b in pairwise([*starts, None])
    )
    words = [(token[1] or token[2] or "").lower() for token in tokens if token]
    triples = zip(words, words[1:], words[2:], strict=False)
    return sorted({name for schema, dot, name in triples if (schema, dot) == ("custom", ".")})
