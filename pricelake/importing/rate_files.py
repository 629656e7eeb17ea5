"""Exchange rates from a CSV file or the European Central Bank's XML, on disk or at a URL."""

import csv
import io
import time
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import httpx
from lxml import etree

from pricelake.config.proxy import ProxyServer
from pricelake.config.secrets import Secret
from pricelake.core.currencies import CURRENCIES
from pricelake.core.errors import PricelakeError
from pricelake.lake.rates import Pair

FEEDS = {
    "ecb": "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist-90d.xml",
    "ecb-history": "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.xml",
}
MAX_BYTES = 32 << 20
MAX_SECONDS = 120
_COLUMNS = ("date", "base", "quote", "rate")

_Quote = tuple[str, list[str]]
"""Where a rate stands, and its text for each of the columns."""


def read_rates(source: str, proxy: str | Secret | None = None) -> dict[Pair, float]:
    """All of a source's rates, or an error that names the first wrong one."""
    content = _content(FEEDS.get(source, source), proxy)
    is_xml = content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    rates: dict[Pair, float] = {}
    try:
        for where, cells in _ecb_quotes(content) if is_xml else _csv_quotes(content):
            pair, rate = _parse(where, cells)
            if rates.setdefault(pair, rate) != rate:
                raise ValueError(f"{where} gives another rate for the same day and currencies")
        if not rates:
            raise ValueError("it holds no rates")
    except (ValueError, csv.Error, etree.XMLSyntaxError) as error:
        raise PricelakeError(
            f"{source}: {error}. Nothing was loaded. Give the ECB's XML, or a UTF-8 CSV file with "
            f"the header {','.join(_COLUMNS)} and rows such as 2025-03-14,EUR,USD,1.0889."
        ) from error
    return rates


def _content(source: str, proxy: str | Secret | None) -> bytes:
    server = None
    try:
        if source.startswith(("http://", "https://")):
            server = ProxyServer.of(proxy, "settings.yaml")
            content = _fetch(source, server, trust_env=bool(server or not proxy))
        else:
            with Path(source).open("rb") as file:
                content = file.read(MAX_BYTES + 1)
    except (OSError, httpx.HTTPError, httpx.InvalidURL) as error:
        through = f" through {server.name}" if server else ""
        raise PricelakeError(
            f"Cannot read rates from {source}{through}: {error}. "
            "Check the path or URL, and try again."
        ) from error
    if len(content) > MAX_BYTES:
        raise PricelakeError(f"{source} is over the limit of {MAX_BYTES >> 20} MB. Split it.")
    return content


def _fetch(url: str, server: ProxyServer | None, *, trust_env: bool) -> bytes:
    """Without a `proxy` setting, HTTPS_PROXY and the like apply."""
    content, deadline = bytearray(), time.monotonic() + MAX_SECONDS
    headers = {"User-Agent": "pricelake", "Accept-Encoding": "identity"}
    proxy = httpx.Proxy(server.url, headers=server.headers) if server else None
    with httpx.stream(
        "GET", url, headers=headers, timeout=30, proxy=proxy, trust_env=trust_env
    ) as reply:
        if reply.status_code != httpx.codes.OK:
            raise httpx.HTTPError(f"the server answered {reply.status_code}")
        for chunk in reply.iter_raw():
            content += chunk
            if len(content) > MAX_BYTES:
                break
            if time.monotonic() > deadline:
                raise TimeoutError(f"it took over {MAX_SECONDS} seconds")
    return bytes(content)


def _ecb_quotes(content: bytes) -> Iterator[_Quote]:
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    for day in root.iterfind(".//{*}Cube[@time]"):
        for cube in day.iterfind("{*}Cube"):
            # The history also lists currencies that no longer exist.
            if (currency := cube.get("currency", "")) in CURRENCIES:
                cells = [day.get("time", ""), "EUR", currency, cube.get("rate", "")]
                yield f"{currency} on {cells[0]}", cells


def _csv_quotes(content: bytes) -> Iterator[_Quote]:
    rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    header = [name.strip().lower() for name in next(rows, [])]
    if missing := [name for name in _COLUMNS if name not in header]:
        raise ValueError(f"it has no column {missing[0]!r}")
    for row in filter(None, rows):
        if len(row) != len(header):
            raise ValueError(f"line {rows.line_num} has {len(row)} cells, not {len(header)}")
        yield f"line {rows.line_num}", [row[header.index(name)].strip() for name in _COLUMNS]


def _parse(where: str, cells: list[str]) -> tuple[Pair, float]:
    day, base, quote, rate = cells
    try:
        pair, value = Pair(date.fromisoformat(day), base.upper(), quote.upper()), float(rate)
    except ValueError:
        raise ValueError(f"{where} has no ISO date, or no number for its rate") from None
    if pair.base == pair.quote or not all(code in CURRENCIES for code in (pair.base, pair.quote)):
        raise ValueError(f"{where} needs two different ISO 4217 codes")
    if not 1e-9 <= value <= 1e9:
        raise ValueError(f"{where} has a rate outside 0.000000001 to 1000000000")
    return pair, value
