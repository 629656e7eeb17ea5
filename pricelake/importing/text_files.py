"""The lines of a text file, in whichever encoding it was saved."""

import gzip
import io
from collections.abc import Iterator
from pathlib import Path

from w3lib.encoding import read_bom

from pricelake.core.errors import PricelakeError
from pricelake.importing.options import Options

MAX_LINE = 1 << 20


def unpacked(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def encoding_of(path: Path, options: Options) -> str:
    with unpacked(path) as file:
        return options.encoding or read_bom(file.read(4))[0] or "utf-8"


def lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with unpacked(path) as file, io.TextIOWrapper(file, encoding, newline="") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise PricelakeError(
                        f"line {number} is longer than the limit of {MAX_LINE:,} characters. "
                        "Write one offer a line."
                    )
                yield line.removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise PricelakeError(
            f"it cannot be read as {encoding} text. Name its encoding with --encoding, such as "
            "windows-1252, windows-1250 or utf-16-le."
        ) from error
