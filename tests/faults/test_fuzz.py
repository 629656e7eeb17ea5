"""Damaged input to every parser. FUZZ_SCALE=50 runs fifty times as many cases, each one seeded."""

import gzip
import io
import json
import logging
import math
import os
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from random import Random

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scrapy.http import Response

from pricelake.config.site_files import read_site
from pricelake.config.sites import Site
from pricelake.core import money, search_terms, urls
from pricelake.core.barcodes import gtin14
from pricelake.core.errors import PricelakeError
from pricelake.core.quantities import pack_size
from pricelake.core.tables.rows import RowReader
from pricelake.core.text import tidy
from pricelake.core.url_rules import Rule
from pricelake.importing import formats
from pricelake.importing.offer_tables import offer_tables
from pricelake.importing.options import Options
from pricelake.importing.rate_files import read_rates
from pricelake.lake.batch_writer import BatchWriter
from pricelake.spiders import readers
from pricelake.spiders.forms import search_forms
from pricelake.spiders.middlewares import robots
from pricelake.spiders.middlewares.retries import seconds_asked
from pricelake.spiders.middlewares.shards.messages import Answer
from pricelake.spiders.responses import sitemap_entries
from pricelake.spiders.urls.links import Links
from pricelake.spiders.urls.shapes import shapes
from tests.faults import samples
from tests.faults.mutations import encoded, flipped, garbled, swapped, swapped_within

SCALE = float(os.environ.get("FUZZ_SCALE", "1"))
SITE = Site(name="shop", start_urls=["https://shop.example/"])
NOW = datetime(2025, 6, 1, tzinfo=UTC)
SITE_FILES = sorted((Path(__file__).parents[2] / "examples").rglob("*.yaml"))


def store(readings, home):
    writer = BatchWriter(home.lake, SITE)
    for reading in readings:
        writer.observe(reading, NOW, "fuzz")
    writer.flush("observations")
    writer.discard()


def check_reply(body, url, home):
    found = readers.read(body, url, home=home)
    sent = replace(found, document=None, evidence=[])
    assert Answer.unpack(Answer(found=sent).pack())[0].found.readings == found.readings
    store(found.readings, home)
    for reading in found.readings:
        price = reading.offer.price
        # A feed's row is read as a file's is, and there the gate refuses such a price.
        assert price is None or reading.extractor == "merchant-feed" or 0 < price < 10**14
    return found


def reply(rng, home):
    url, text = rng.choice(samples.REPLIES)
    damage = rng.choice((garbled, swapped_within, swapped_within))
    check_reply(encoded(damage(rng, text)), url, home)


def neighbour(rng, home):
    """A broken block of markup or state costs a page nothing that it shows."""
    kind, value = rng.choice(samples.NEIGHBOURS)
    block = swapped(rng, value).replace("<", "")
    body = samples.PLAIN_PAGE.replace("</head>", f'<script type="{kind}">{block}</script></head>')
    assert check_reply(encoded(body), samples.URL, home).readings[0].offer.price == 48


def _workbook(rng):
    book, packed, repacked = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append([*samples.ROW, "observed_at"])
    book.active.append([*samples.ROW.values(), date(2025, 1, 2)])
    book.save(packed)
    if rng.random() < 0.2:
        return flipped(rng, packed.getvalue())
    with zipfile.ZipFile(packed) as whole, zipfile.ZipFile(repacked, "w") as damaged:
        victim = rng.choice([*whole.namelist(), *["xl/worksheets/sheet1.xml"] * 10])
        for name in whole.namelist():
            text = whole.read(name).decode()
            damaged.writestr(name, encoded(garbled(rng, text) if name == victim else text))
    return repacked.getvalue()


def _parquet(rng):
    columns = {name: [value] for name, value in samples.ROW.items()}
    columns[rng.choice([*columns, "observed_at", "other"])] = rng.choice(samples.COLUMNS)
    pq.write_table(pa.table(columns), packed := io.BytesIO())
    return flipped(rng, packed.getvalue()) if rng.random() < 0.4 else packed.getvalue()


FILES = {
    "a.csv": lambda rng: encoded(garbled(rng, samples.CSV)),
    "a.csv.gz": lambda rng: flipped(rng, gzip.compress(samples.CSV.encode(), mtime=0)),
    "a.jsonl": lambda rng: encoded(f"{json.dumps(samples.ROW)}\n{swapped(rng, samples.ROW)}"),
    "a.xml": lambda rng: encoded(garbled(rng, samples.FEED)),
    "a.xlsx": _workbook,
    "a.parquet": _parquet,
}


def price_file(rng, home):
    path = home.path / rng.choice(list(FILES))
    path.write_bytes(FILES[path.name](rng))
    locale, readings = rng.choice((None, "de_DE", "ja_JP")), []
    with suppress(PricelakeError), formats.file_errors(path):
        for table, columns, *_ in offer_tables(path, Options(), NOW):
            rows = RowReader(table, columns, "EUR", locale)
            readings += [rows.read(row)[0] for row in table.rows() if not row.skipped]
    store(readings, home)


def site_file(rng, home):
    text = rng.choice([samples.SITE_FILE, rng.choice(SITE_FILES).read_text()])
    (path := home.path / "shop.yaml").write_bytes(encoded(garbled(rng, text)))
    with suppress(PricelakeError):
        site = read_site(path)
        site.schedule.next_run(rng.choice((None, NOW)), NOW)
        Links(site)


def rate_file(rng, home):
    (path := home.path / "rates").write_bytes(encoded(garbled(rng, rng.choice(samples.RATES))))
    with suppress(PricelakeError):
        assert all(0 < rate < math.inf for rate in read_rates(str(path)).values())


def short_text(rng, _home):
    text = garbled(rng, rng.choice(samples.TEXTS))
    locale = rng.choice((None, "de_DE", garbled(rng, "en-gb")))
    amounts = [one.amount for one in money.find_money(text, locale=locale)]
    amounts += [money.parse_amount(text), money.markup_amount(text), pack_size(text)[0]]
    assert all(amount is None or 0 <= amount < 10**14 for amount in amounts)
    assert tidy(tidy(text)) == tidy(text)
    assert (code := gtin14(text)) is None or (code.isascii() and gtin14(code) == code)
    search_terms.join([search_terms.stem(word) for word in search_terms.split(text)]).encode()
    assert 0 <= (seconds_asked(text, garbled(rng, samples.TEXTS[0])) or 0) <= math.inf


RULES = [Rule("drop", parameter="ref"), Rule("sort"), Rule("rewrite", "/{path}/{code}", to="/{2}")]


def link(rng, _home):
    href = garbled(rng, rng.choice(samples.URLS))
    if url := urls.normalise(href, samples.URL):
        assert urls.normalise(url) == url
        shapes(url)
    links = Links(SITE, RULES)
    for found in filter(None, (links.link(href, samples.URL), links.next_page(href, samples.URL))):
        assert urls.host(found.url).removeprefix("www.") == "shop.example"


def robots_file(rng, _home):
    rules = robots.parse(encoded(garbled(rng, samples.ROBOTS)))
    assert rules.can_fetch("https://shop.example/" + "a" * 200, "pricelake") in (True, False)
    assert (rules.crawl_delay("pricelake") or 0) >= 0


def sitemap(rng, _home):
    body = encoded(garbled(rng, samples.SITEMAP))
    body = flipped(rng, gzip.compress(body, mtime=0)) if rng.random() < 0.2 else body
    with suppress(OSError, EOFError, ValueError, SyntaxError, zlib.error):  # The spider logs these.
        for url, _, day in sitemap_entries(Response(samples.URL, body=body)):
            assert isinstance(url, str)
            assert day is None or math.isfinite(day)


def form(rng, _home):
    for found in search_forms(garbled(rng, samples.FORM), samples.URL):
        assert found.action == urls.absolute(found.action)
        assert found.method in ("GET", "POST")


CASES = {reply: 700, neighbour: 100, price_file: 200, site_file: 150, rate_file: 200}
CASES |= {short_text: 500, link: 500, robots_file: 300, sitemap: 300, form: 200}


@pytest.mark.parametrize("case", CASES)
def test_damaged_input_is_read_or_refused(case, home, caplog):
    # The readers catch every error, so as not to end a crawl, and log it.
    caplog.set_level(logging.DEBUG, "pricelake.spiders")
    for seed in range(int(CASES[case] * SCALE)):
        try:
            case(Random(seed), home)
            assert not [record.exc_info for record in caplog.records if record.exc_info]
        except Exception as error:
            error.add_note(f"The seed was {seed}.")
            raise
