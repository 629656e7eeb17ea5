"""Reads the word lists. Each is one string with commas, which parses far faster than an array."""

import tomllib
from functools import cache
from importlib.resources import files

ROLES: tuple[str, ...] = (
    *("price", "sale", "regular", "list", "from", "with_tax", "before_tax", "saving", "shipping"),
    *("instalment", "per_unit", "app", "subscription", "member", "coupon", "quantity", "bid"),
    *("value", "used", "extra", "payment"),
)
KINDS: tuple[str, ...] = (
    *("buy", "in_stock", "out_of_stock", "discontinued", "preorder", "elsewhere", "others", "free"),
)
LANGUAGES: tuple[str, ...] = tuple(
    sorted(
        file.name.removesuffix(".toml")
        for file in files(__package__).iterdir()
        if file.name.endswith(".toml")
    )
)


def _split(listed: str) -> list[str]:
    return [phrase.strip() for phrase in listed.split(",") if phrase]


@cache
def tables(language: str) -> dict[str, dict[str, str]]:
    """A language's file, with its rates ("per kg", "/ month") written out."""
    found = tomllib.loads(files(__package__).joinpath(f"{language}.toml").read_text("utf-8"))
    rates = found["rates"]
    units, counted = _split(rates["units"]), _split(rates["counted_units"])
    for role, measures in (
        ("per_unit", [*units, *counted, *(f"# {unit}" for unit in counted)]),
        ("instalment", _split(rates["periods"])),
    ):
        written = [f"{per} {measure}" for per in _split(rates["per"]) for measure in measures]
        found["after"][role] = ", ".join([*_split(found["after"].get(role, "")), *written])
    return found


def phrases(language: str, kind: str, side: str = "") -> list[str]:
    """A role's phrases "before" or "after" an amount, or with no side those of another kind."""
    return [
        phrase.strip("^$") for phrase in _split(tables(language)[side or "kinds"].get(kind, ""))
    ]
