"""A lake of format 1 must open, whole, in every release. Never make the archives anew.

It holds made-up crawls and their replays, imports that were accepted, held and retracted, a
quarantined row, learned URL rules, a frontier, rates, a user's decisions and a discovery run.
Beside it, expected.json maps queries to the rows that they gave. The second archive is the same
lake with its batches in packs.
"""

import json
import tarfile
from pathlib import Path

import pytest

import pricelake


@pytest.mark.parametrize("name", ["format-1.tar.gz", "format-1-packed.tar.gz"])
def test_a_stored_lake_gives_the_same_ids_and_history(home, cli, name):
    with tarfile.open(Path(__file__).with_name(name)) as archive:
        archive.extractall(home.path, filter="data")
    cli("build")
    with pricelake.connect(home) as warehouse:
        for query, expected in json.loads((home.path / "expected.json").read_text()).items():
            rows = warehouse.sql(f"{query} ORDER BY ALL")
            assert [[str(value) for value in row.values()] for row in rows] == expected
            assert expected
    assert "corner" in cli("rules").out
