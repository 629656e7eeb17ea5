"""The queries in sql/."""

import re
from collections.abc import Sequence
from importlib.resources import files


def sql(name: str, fields: Sequence[str] = ()) -> str:
    """An indented line that names FIELD is repeated for each of the fields."""
    text = (files(__package__) / "sql" / f"{name}.sql").read_text(encoding="utf-8")
    return re.sub(
        r"(?m)^ .*FIELD.*\n",
        lambda line: "".join(line[0].replace("FIELD", field) for field in fields),
        text,
    )
