"""What the model reads of one offer, whatever the others are: words, model numbers and terms."""

import re
from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import pyarrow as pa

from pricelake.core.lexicon import folded
from pricelake.core.quantities import without_sizes
from pricelake.transforms.matching.memo import Memo, with_digest
from pricelake.transforms.matching.vetoes import traits
from pricelake.transforms.workspace import Row, texts

TOKENS = Memo(
    "tokens",
    with_digest(
        *texts("site", "title", "mpn", "variant", "unit"),
        ("quantity", pa.float64()),
        *texts("joined", "codes", "brand"),
        ("words", pa.list_(pa.string())),
        *((name, pa.float32()) for name in ("amount", "each", "pieces")),
        # Each holds the 32-bit hashes of its terms.
        *((name, pa.binary()) for name in ("keys", "trigrams", "code_terms")),
    ),
)

_MAX_WORDS = 40
_STEM, _BRAND = 4, 5
_INSIDE_A_CODE = re.compile(r"(?<=\w)[-/.](?=\w)")
# Scripts that leave no spaces are read a character at a time.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_PUNCTUATION = r"!-*,-/:-@\[-`{-~¡-¿×\u05f3\u05f4\u2000-\u206f™\u3000-\u303f"
_WORD = re.compile(rf"\d+(?:[.,]\d+)?|[{_UNSPACED}]|[^\s\d{_PUNCTUATION}{_UNSPACED}]+")
_WITH_DIGIT = re.compile(r"\b(?=\w*\d)\w{4,}")
_MEASURE = re.compile(
    r"\d{1,4}|\d+x\d+|\d+([kmgt]b|[kmg]?hz|[mc]m|ml|kg|oz|lbs?|in|inch|ft|mp|mah|rpm|bit|port|pack|[pwvg])"
)


def tokens(
    digest: int,
    site: str,
    title: str,
    mpn: str | None,
    variant: str | None,
    unit: str | None,
    quantity: float | None,
    wording: str,
    brand: str | None,
) -> Row:
    """A row of `TOKENS`, from one of `untokenised`. A pack's size is no part of its words."""
    contents = traits(title, None, None, mpn, variant, quantity, unit).contents
    rest = without_sizes(folded(wording)) if contents.sizes else folded(wording)
    words, codes = _words(rest), model_numbers(rest)
    joined = "".join(words).replace(".", "")
    # What blocking looks up. Neighbours are joined, as shops differ on where spaces go.
    keys = [*words, *(word[:_STEM] for word in words), *map("".join, pairwise(words))]
    keys += [*(f"{size:.3g} " for size in contents.sizes), *codes, *(code[:6] for code in codes)]
    return (
        *(digest, site, title, mpn, variant, unit, quantity, joined, " ".join(codes)),
        # Where none is given, a title most often begins with it.
        brand_letters(brand)[:_BRAND] or next(iter(words), ""),
        list(dict.fromkeys(words)),
        max(contents.sizes, default=0.0),
        contents.each or min(contents.sizes, default=0.0),
        float(contents.pieces),
        *map(_hashes, (keys, [joined[i : i + 3] for i in range(len(joined) - 2)], codes)),
    )


def model_numbers(title: str) -> list[str]:
    """The words that look like one, without punctuation, longest first."""
    words = _WITH_DIGIT.findall(_INSIDE_A_CODE.sub("", title))
    return sorted({w for w in words if not _MEASURE.fullmatch(w)}, key=lambda w: (-len(w), w))


@lru_cache(maxsize=4096)
def brand_letters(brand: str | None) -> str:
    return "".join(_words(folded(brand or "")))


def _words(text: str) -> list[str]:
    found = _WORD.findall(text)[:_MAX_WORDS]
    return [word.replace(",", ".").removesuffix(".0") for word in found]


def _hashes(terms: Iterable[str]) -> bytes:
    return array("I", set(map(crc32, map(str.encode, terms)))).tobytes()
