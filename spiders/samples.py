"""What a probe's pages show when they are read together: a few offers, and their currency."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import orjson

from pricelake.core.offer import DOUBTFUL_PRICE, Reading
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.extraction.currency_evidence import GUESS, RANKS, SIGN, Clue, settled

SAMPLES = 3
_RECORDS = "the shop's own data"


@dataclass(frozen=True)
class Samples:
    readings: list[Reading]
    """A few with a price, then a few doubtful ones."""
    pages: int
    doubtful: list[str]
    """The URLs of those product pages whose price is withheld."""
    currencies: list[Clue]
    """Each that the samples are in, with the best of what points to it."""


def samples_of(pages: Sequence[Extraction], clues: Counter[Clue]) -> Samples:
    """Product pages are the better witnesses, so listings count only where there are none."""
    products = [(one.readings[0], one) for one in pages if one.kind == "product" and one.readings]
    doubtful = [pair for pair in products if pair[0].fault == DOUBTFUL_PRICE]
    sure = [pair for pair in products if not pair[0].fault]
    if not (sure or doubtful):
        sure = [(reading, one) for one in pages for reading in one.readings if not reading.fault]
    found = {clue for pair in (*sure, *doubtful) if (clue := _currency(*pair, clues))}
    best = {clue.currency: clue for clue in sorted(found, key=_weight)}
    return Samples(
        [reading for reading, _ in (*sure[:SAMPLES], *doubtful[:SAMPLES])],
        len(products),
        [reading.offer.url or "" for reading, _ in doubtful],
        sorted(best.values(), key=lambda clue: clue.currency),
    )


def _currency(reading: Reading, page: Extraction, clues: Counter[Clue]) -> Clue | None:
    if not (code := reading.offer.currency or _likeliest_currency(reading)):
        return None
    told = (one for one in page.evidence if one.field == "currency" and not one.passed_over)
    if source := next((one.source for one in told if one.value == code), None):
        return Clue(code, source if source in RANKS else _RECORDS)
    signs = (sign for sign, given in page.findings.unsure_signs if given == code)
    if clue := next(filter(None, (settled(sign, clues) for sign in signs)), None):
        return clue
    own = (one for one in page.findings.clues if one.currency == code and one.source != GUESS)
    return max(
        own,
        key=_weight,
        default=Clue(code, SIGN if reading.kind == "card" or reading.fault else _RECORDS),
    )


def _likeliest_currency(reading: Reading) -> str | None:
    try:
        code = orjson.loads(reading.raw or "")["candidates"][0]["currency"]
    except (ValueError, TypeError, LookupError):
        return None
    return code if isinstance(code, str) else None


def _weight(clue: Clue) -> tuple[bool, int, str]:
    return clue.source != GUESS, RANKS.get(clue.source, len(RANKS)), clue.source
