"""Finds the password in the text of a `proxy` key, also in a comment or a file that is not YAML."""

import json
import re

from pricelake.config.secrets import MASK

_PASSWORD = re.compile(
    r"""(?P<before>proxy["']?\s*+:\s*+
        (?:[&!>|]\S{0,80}+\s++|\#.{0,200}+\n\s*+){0,9}+  # An anchor, a tag, a block or a comment.
        ["']?+(?:\w{1,9}://)?+[^\s:/"]{0,500}+:)
    [^\s"]{1,2000}@""",
    re.VERBOSE,
)


def masked(text: str) -> str:
    return _PASSWORD.sub(rf"\g<before>{MASK}@", text)


def restored(text: str, original: str) -> str:
    """With the passwords of `original`, in as many keys as that has and as are written alike."""
    for found in _PASSWORD.finditer(original):
        text = text.replace(masked(found[0]), found[0], 1)
    return text


def is_in(raw: bytes) -> bool:
    return bool(_PASSWORD.search(raw.decode(json.detect_encoding(raw), "replace")))
