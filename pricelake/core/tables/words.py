"""The words of tables, which words.toml lists."""

import tomllib
from functools import cache
from importlib.resources import files

from pricelake.core.text import words

_LISTS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


def key(text: str) -> str:
    return "".join(words(text))


def listed(section: str, name: str) -> list[str]:
    return [each.strip() for each in _LISTS[section].get(name, "").split(",") if each]


def yes_or_no(text: str, locale: str | None) -> bool | None:
    """By the locale's language, then English, then any word on which all languages agree."""
    return _answers((locale or "en").partition("_")[0]).get(key(text[:40]))


@cache
def _answers(language: str) -> dict[str, bool]:
    known = {
        name: {key(word): word in yes.split() for word in f"{yes} {no}".split()}
        for name, (yes, no) in _LISTS["answers"].items()
    }
    pairs = {pair for answers in known.values() for pair in answers.items()}
    agreed = {word: yes for word, yes in pairs if len(word) > 1 and (word, not yes) not in pairs}
    return agreed | known["en"] | known.get(language, {})
