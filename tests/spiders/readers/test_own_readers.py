import os
import re
import subprocess
import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

import pricelake
from pricelake.core.errors import PricelakeError
from pricelake.spiders.readers import all_readers, registry
from tests.spiders.readers.miniatures import marked, page, read

ROOT = Path(__file__).parents[3]
MANUAL = (ROOT / "docs/how-to/write-a-reader.md").read_text()
EXAMPLE = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1]
URL = "https://potters.example/kettle"
KETTLE = page('<h1>Tin kettle</h1><b id="today">1.299,00 €</b>')


def add(home, source):
    (home.path / "readers").mkdir()
    (home.path / "readers/potters.py").write_text(source)


def test_the_manuals_reader_works(home, monkeypatch):
    add(home, EXAMPLE)
    [reading] = read(KETTLE, URL, home=home).readings
    assert (reading.offer.price, reading.offer.currency) == (1299, "EUR")
    assert (reading.offer.url, reading.extractor) == (URL, "potters")
    monkeypatch.setenv("PRICELAKE_HOME", str(home.path))
    assert pricelake.extract(KETTLE.encode(), URL) == [reading.offer]


@pytest.mark.parametrize(
    ("source", "note"),
    [(EXAMPLE, "does not know"), (EXAMPLE.replace("return None", "1 / 0"), "ZeroDivisionError")],
)
def test_the_generic_reader_steps_in(home, source, note):
    add(home, source)
    found = read(page(marked("20", "EUR")), URL, home=home)
    assert found.readings[0].offer.price == 20
    assert note in found.notes[0]


@pytest.mark.parametrize("source", ["def (", "import nothing_of_that_name", "x = 1"])
def test_a_file_that_is_no_reader_is_named(home, source):
    add(home, source)
    with pytest.raises(PricelakeError, match=r"potters\.py"):
        all_readers(home)


def test_an_installed_reader_comes_before_ours(home, monkeypatch):
    entry = EntryPoint("mine", "pricelake.spiders.readers.olx:Olx", registry.ENTRY_POINTS)
    monkeypatch.setattr(registry, "entry_points", lambda group: [entry])
    monkeypatch.setattr(registry, "_installed", registry._installed.__wrapped__)
    assert all_readers(home)[0].name == "olx"


@pytest.mark.parametrize("in_clone", [True, False])
def test_a_reader_with_the_old_import_is_told_the_new_one(home, tmp_path, in_clone):
    add(home, EXAMPLE.replace("from pricelake import", "from spiders.readers import"))
    script = "import sys, pricelake; pricelake.extract(b'', sys.argv[1])"
    done = subprocess.run(
        [sys.executable, "-c", script, URL],
        cwd=ROOT if in_clone else tmp_path,
        env=os.environ | {"PRICELAKE_HOME": str(home.path)},
        capture_output=True,
        text=True,
    )
    error = done.stderr.splitlines()[-1]
    assert f"PricelakeError: {home.path / 'readers/potters.py'} cannot be loaded" in error
    assert "`from pricelake import Offer, Reader`" in error
