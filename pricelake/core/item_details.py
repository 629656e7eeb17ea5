"""What a product's name and short texts tell of it: its condition and codes."""

import re
from typing import get_args

from pricelake.core.offer import Condition, PriceCondition

_CONDITIONS: dict[Condition, re.Pattern[str]] = {
    "refurbished": re.compile(
        r"refurb|renewed|recondition|generalüberholt|reacondicion|ricondizion"
    ),
    "used": re.compile(
        r"\bused|pre-?owned|second[ -]?hand|open[ -]box|damaged|gebraucht|occasion|usa[dt]o"
        r"|б/у|gebruikt|tweedehands|używan|begagna|\b(?:like|as|nearly|almost)[ -]new|neuwertig"
        r"|wie neu|comme neuf|como n(?:ue|o)vo|come nuovo|als nieuw|jak now|как нов"
    ),
    "new": re.compile(r"\b(?:new(?:condition)?|neuf?|nuevo|nuovo|novo|nieuw|nowy|новый)\b"),
}
_NOT = (
    r"\b(?:(?:never|not|non|no|nicht|nie|niemals|jamais|pas|nunca|não|sin|mai|nooit|niet|nigdy|не)"
    r"[ -](?:been |ever |été |stato |d['’])?|un-?|in|on|nie)"
)
_UNUSED = re.compile(
    rf"{_NOT}(?:used|worn|gebraucht|benutzt|getragen|utilisée?|portée?|servi|occasion|usa[dt][oa]"
    r"|usar|gebruikt|używan\w*|б/у|использов\w*)\b"
)
_DENIED = re.compile(rf"{_NOT}(?:damaged|refurbished|renewed|new)\b")
_KIND_OF_NEW = re.compile(r"\W*new\W+(?:other|with|without)\b")
_CONDITION_IN_NAME = re.compile(
    r"\b(?:refurbished|renewed|reconditionné|generalüberholt|pre-owned|open[ -]box)\b"
    r"|[(\[]used\b|[-–] used$",
    re.IGNORECASE,
)
_NO_CODE = re.compile(
    r"(?i)n/?a|none|null|undefined|default|sku|unknown|does not apply|[\W0]*|.*[{}].*"
)


def condition_in(text: str | None) -> Condition | None:
    """The condition in a text that is known to state one, such as schema.org's "UsedCondition"."""
    lowered = _UNUSED.sub("new", _DENIED.sub("", (text or "").lower()))
    if _KIND_OF_NEW.match(lowered):  # What follows explains it, often with the word "used".
        return "new"
    return next((state for state, words in _CONDITIONS.items() if words.search(lowered)), None)


def condition_in_name(name: str | None) -> Condition | None:
    found = _CONDITION_IN_NAME.search(name or "")
    return condition_in(found[0]) if found else None


def price_condition_in(text: str) -> PriceCondition | None:
    """The one that a text names, such as "Members only"."""
    named = (one for one in get_args(PriceCondition) if re.search(rf"(?i)\b{one}s?\b", text))
    return next(named, None)


def plausible_code(text: str | None) -> str | None:
    """A SKU or part number, unless it is a placeholder, which would make many products one."""
    return text if text and len(text) <= 80 and not _NO_CODE.fullmatch(text) else None
