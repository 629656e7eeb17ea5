"""Replacing some of a table's rows: what the table then holds, and how much of its file changes."""

import random
from types import SimpleNamespace

import duckdb
import pytest

from pricelake.lake import generations
from pricelake.transforms import changed_rows, warehouse_file
from pricelake.transforms.changed_rows import replace_rows
from pricelake.transforms.mart_files import Table
from pricelake.transforms.workspace import Workspace


@pytest.mark.parametrize("appends", [False, True])
def test_any_change_gives_the_new_rows(appends, monkeypatch):
    """Keys may be NULL or repeat, within the rows that are replaced and beyond them."""
    monkeypatch.setattr(changed_rows, "ROW_GROUP", 0)
    monkeypatch.setattr(changed_rows, "_UPDATES_AT_ONCE", 7)
    dice, db = random.Random(1), duckdb.connect(config={"threads": 1})
    db.execute("ATTACH ':memory:' AS warehouse; USE warehouse")
    db.execute("CREATE TABLE t (product INT, a INT, b INT, text VARCHAR, number INT)")
    table, rows = Table("t", ("a DESC NULLS LAST", "b"), appends), []

    def made_up(product):
        return product, dice.choice([None, *range(9)]), dice.randrange(9), "x", None

    def changed(row):
        return *row[:3], dice.choice([row[3]] * 9 + [None, "y"]), dice.choice([row[4], 1, None])

    for turn in range(25):
        touched = dice.sample(range(4), dice.randint(1, 4))
        new = [row for row in rows if row[0] in touched]
        if turn % 5 != 4:
            new = [changed(row) for row in new if dice.random() < 0.9]
            new += [made_up(dice.choice(touched)) for _ in range(dice.choice([0, 6]))]
        db.execute("CREATE OR REPLACE TEMP TABLE new AS FROM t LIMIT 0")
        for row in new:
            db.execute("INSERT INTO new VALUES (?, ?, ?, ?, ?)", row)
        before, rows = rows, [row for row in rows if row[0] not in touched] + new
        has_changed = replace_rows(db, table, f"product IN {touched}", "new")
        found = db.sql("FROM t").fetchall()
        assert sorted(found, key=repr) == sorted(rows, key=repr)
        assert has_changed or sorted(before, key=repr) == sorted(rows, key=repr)
        keys = [row[1:3] for row in found]
        assert appends or keys == sorted(keys, key=lambda k: (k[0] is None, -(k[0] or 0), k[1]))


HISTORY = Table("history", ("offer_id", "day"), appends=True)
SPELLS = """
    SELECT offer_id, day, md5(offer_id || '/' || day) AS url, day + {seen} * (day = 29)::INT AS seen
    FROM range(10000) offers (offer_id), range(30) days (day) ORDER BY ALL"""


@pytest.fixture
def work(tmp_path):
    """A warehouse of 300,000 spells, of which each offer's last is open."""
    work = Workspace.__new__(Workspace)
    work.db, work.scratch, work.plan = duckdb.connect(), tmp_path, SimpleNamespace(base=None)
    path = warehouse_file.open_file(work)
    work.db.execute(f"CREATE TABLE history AS {SPELLS.format(seen=0)}")
    warehouse_file.close_file(work, path, [HISTORY], must_forget=False)
    return work


def rebuild(work, rows):
    """Replace the history, and return the file's pieces."""
    work.plan.base = None
    path = warehouse_file.open_file(work)
    work.plan.base = True
    replace_rows(work.db, HISTORY, "true", f"({rows})")
    assert not work.count(f"(({rows}) EXCEPT ALL FROM history)")
    warehouse_file.close_file(work, path, [HISTORY], must_forget=False)
    return set(generations.pieces(path))


def test_closed_rows_are_not_written_again(work, monkeypatch):
    monkeypatch.setattr(generations, "_PIECE_BYTES", 1 << 18)
    before = rebuild(work, SPELLS.format(seen=0))
    for seen in (1, 2, 3):
        pieces = rebuild(work, SPELLS.format(seen=seen))
        assert len(pieces - before) < len(pieces) / 3
        before = pieces


def test_a_file_of_mostly_deleted_rows_is_written_anew(work):
    size = (path := work.scratch / "warehouse.duckdb").stat().st_size
    work.db.execute(f"ATTACH '{path}' ({warehouse_file.FORMAT})")
    work.db.execute("CREATE INDEX by_id ON warehouse.history (offer_id); DETACH warehouse")
    rebuild(work, f"FROM ({SPELLS.format(seen=0)}) WHERE day % 10 = 0")
    assert path.stat().st_size < size / 2


def test_a_table_whose_ids_are_scattered_is_sorted_again(work, monkeypatch):
    monkeypatch.setattr(warehouse_file, "_SPARE_GROUPS", 2)
    work.db.execute(f"ATTACH '{work.scratch}/warehouse.duckdb' ({warehouse_file.FORMAT})")
    scattered = "CREATE OR REPLACE TABLE warehouse.history AS FROM warehouse.history ORDER BY day"
    work.db.execute(f"{scattered}; DETACH warehouse")
    rebuild(work, SPELLS.format(seen=0))
    with duckdb.connect(work.scratch / "warehouse.duckdb") as db:
        assert db.sql("SELECT max(rowid) FROM history WHERE offer_id = 0").fetchall() == [(29,)]
