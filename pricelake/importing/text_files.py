"""The lines of a text file, in whichever encoding it was saved."""

import gzip
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path

from babel.core import get_global
from chardetng_py import EncodingDetector
from w3lib.encoding import read_bom

from pricelake.core.errors import PricelakeError
from pricelake.core.tables.headers import MAX_COLUMNS
from pricelake.core.tables.table import HEADER_WITHIN
from pricelake.importing.options import Options
from pricelake.importing.own_columns import is_private

MAX_LINE = 1 << 20
SAMPLE_LINES = 500
_BLOCK = 1 << 15
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def unpacked(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def encoding_of(path: Path, options: Options) -> str:
    """The stated one, or that of a byte order mark, or the one that a browser would choose."""
    with unpacked(path) as file:
        if stated := options.encoding or read_bom(file.read(4))[0]:
            return stated
        file.seek(0)
        is_ascii = all(map(bytes.isascii, iter(lambda: file.read(MAX_LINE), b"")))
        file.seek(0)
        pieces = () if is_ascii else iter(partial(file.readline, MAX_LINE), b"")
        sample = list(islice(filterfalse(bytes.isascii, pieces), SAMPLE_LINES))
    detector = EncodingDetector()
    detector.feed(b"".join(sample), last=False)
    # A few accents, or one sign over and over, fit many code pages. Western is the likeliest.
    is_telling = len(sample) >= 25 and sum(byte > 127 for byte in set(b"".join(sample))) >= 4
    country = _country(options) or ("" if is_telling else "US")
    return str(detector.guess(tld=country.lower().encode() or None, allow_utf8=True))


def notes_on(path: Path, encoding: str, options: Options) -> list[str]:
    """A code page is always a guess, so the user is shown what came of it."""
    if options.encoding or encoding.lower().startswith("utf"):
        return []
    sample = islice(filter(_NOT_ASCII.search, lines(path, encoding)), SAMPLE_LINES)
    cells = (cell.strip()[:60] for line in sample for cell in re.split(r"[;,\t|]", line))
    example = max(cells, key=lambda cell: len(set(_NOT_ASCII.findall(cell))), default="")
    top = "".join(islice(lines(path, encoding), HEADER_WITHIN))
    if options.own or any(map(is_private, re.split(r"[;,\t|:\n]", top)[:MAX_COLUMNS])):
        example = re.sub(r"\d", "#", example)  # The cell might be a cost.
    return [f"Read as {encoding}, which gives {example!r}. If that is garbled, give --encoding."]


def _country(options: Options) -> str:
    """Where the file was probably saved. That settles code pages which differ in a few letters."""
    if options.locale:
        language, *rest = options.locale.split("_")
        likely = get_global("likely_subtags").get(language, "").rpartition("_")[2]
        return next((part for part in (*rest, likely) if len(part) == 2), "")
    return options.currency[:2] if options.currency and options.currency != "EUR" else ""


def lines(path: Path, encoding: str) -> Iterator[str]:
    return chain.from_iterable(_blocks(path, encoding))


def _blocks(path: Path, encoding: str) -> Iterator[list[str]]:
    """Whole lines, of which only a block's last can be too long."""
    number = 0
    try:
        with unpacked(path) as file, io.TextIOWrapper(file, encoding, newline="") as text:
            while block := text.read(_BLOCK) + text.readline(MAX_LINE):
                found = io.StringIO(block, newline="").readlines()
                number += len(found)
                is_too_long = len(found[-1]) >= MAX_LINE
                if "\ufeff" in block:
                    found = [line.removeprefix("\ufeff") for line in found]
                yield found[:-1] if is_too_long else found
                if is_too_long:
                    raise PricelakeError(
                        f"line {number} is longer than the limit of {MAX_LINE:,} characters. "
                        "Write one offer a line."
                    )
    except (UnicodeError, LookupError) as error:
        raise PricelakeError(
            f"it cannot be read as {encoding} text. Name its encoding with --encoding, such as "
            "windows-1252, windows-1250 or utf-16-le."
        ) from error
