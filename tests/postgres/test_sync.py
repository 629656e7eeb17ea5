import random
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import duckdb
import psycopg
import pytest

from pricelake import pipeline
from pricelake.config.postgres import SyncOptions
from pricelake.core.errors import PricelakeError
from pricelake.postgres import target
from pricelake.postgres.sync import sync
from tests.batches import ask
from tests.waiting import until

EXAMPLE = Path(__file__).parents[2] / "examples/postgres"
BOTH = "SELECT (SELECT sum(n) FROM pricelake.a), (SELECT sum(n) FROM pricelake.b)"


def publish(home, script):
    """A warehouse of just these tables."""
    with duckdb.connect(new := home.path / "new.duckdb") as db:
        db.execute(f"CREATE SCHEMA custom; {script}")
    new.replace(home.warehouse)


def build(home, n, more=""):
    publish(home, ";".join(f"CREATE TABLE {t} AS SELECT {n} AS n {more}" for t in "ab"))


def rows(pg, query):
    return pg.execute(query).fetchall()


def tables(pg, schema="pricelake"):
    listed = rows(pg, f"SELECT tablename FROM pg_tables WHERE schemaname = '{schema}'")
    return {name for (name,) in listed} - {"pricelake_sync"}


def all_text(pg):
    found = [rows(pg, f"SELECT t::text FROM pricelake.{name} t") for name in tables(pg)]
    return str([found, rows(pg, "SELECT s::text FROM pg_stats s WHERE schemaname = 'pricelake'")])


def test_every_mart_arrives_with_its_rows_types_and_comments(market, cli, url, pg):
    cli("sync", url, "--private")
    assert tables(pg) == {name for (name,) in ask(market, "SHOW TABLES FROM warehouse.main")}
    described = "SELECT column_name, comment FROM duckdb_columns() WHERE schema_name = 'main'"
    for name in tables(pg):
        with duckdb.connect(market.warehouse, read_only=True) as db:
            expected = db.sql(f"FROM {name}").fetchall()
        got = rows(pg, f"SELECT * FROM pricelake.{name}")
        assert sorted(got, key=repr) == sorted(expected, key=repr)
        assert rows(
            pg,
            f"""SELECT attname, col_description(attrelid, attnum) FROM pg_attribute
            WHERE attrelid = 'pricelake.{name}'::regclass AND attnum > 0 ORDER BY attnum""",
        ) == ask(market, f"{described} AND table_name = ? ORDER BY column_index", name)
    [(about,)] = rows(pg, "SELECT obj_description('pricelake.price_daily'::regclass)")
    assert about.startswith("One row per product")
    price = pg.execute("SELECT price FROM pricelake.offers").description[0]
    assert price.type_display == "numeric(18,4)"


def test_cost_goes_only_when_asked_and_is_gone_again(market, cli, url, pg):
    def leaks():
        return [mark for mark in ("41.37", "45.51", "7351.0") if mark in all_text(pg)]

    cli("sync", url)
    assert (leaks(), "price_suggestions" in tables(pg)) == ([], False)
    cli("sync", url, "--private")
    assert len(leaks()) == 3
    pg.execute("CREATE VIEW costs AS SELECT cost FROM pricelake.price_position")
    pg.execute("CREATE VIEW advice AS SELECT * FROM pricelake.price_suggestions")
    assert "because view public.costs uses it" in cli("sync", url).err
    assert leaks() == []
    assert rows(pg, "SELECT count(*), count(cost) FROM costs") == [(5, 0)]
    assert rows(pg, "SELECT * FROM advice") == []
    pg.execute("DROP VIEW costs, advice")
    cli("sync", url)
    assert "price_suggestions" not in tables(pg)
    columns = pg.execute("SELECT * FROM pricelake.price_position").description
    assert not {"cost", "margin", "units_sold"} & {column.name for column in columns}


def test_the_example(market, url, pg):
    (market.path / "settings.yaml").write_text((EXAMPLE / "settings.yaml").read_text())
    pipeline.sync(market, url, market.settings.postgres)
    pg.execute((EXAMPLE / "dashboard.sql").read_text())
    pipeline.sync(market, url, market.settings.postgres)
    with psycopg.connect(url, user="dashboard") as reader:
        assert rows(reader, "SELECT sku FROM pricelake.undercut ORDER BY 1") == [("K",), ("T",)]


def test_any_value_of_a_model_keeps_its_meaning(home, cli, url, pg):
    values = {
        "'a' || chr(0) || '''\\ 茶'": "a\ufffd'\\ 茶",
        "['x' || chr(0), NULL]": ["x\ufffd", None],
        "[]::VARCHAR[]": [],
        "[1.5, NULL]": [Decimal("1.5"), None],
        "[[1], [2, 3]]": [[1], [2, 3]],
        "{'a': 1}": {"a": 1},
        "'{\"a\": 1}'::JSON": {"a": 1},
        "-(2::HUGEINT << 100)": -(2**101),
        "255::UTINYINT": 255,
        "0.5::FLOAT": 0.5,
        "'inf'::DOUBLE": float("inf"),
        "DATE '1999-12-31'": date(1999, 12, 31),
        "TIME '10:30'": time(10, 30),
        "TIMESTAMPTZ '2026-01-01 02:00:00+02'": datetime(2026, 1, 1, tzinfo=UTC),
        "INTERVAL 36 HOURS": timedelta(hours=36),
        "'\\x00a'::BLOB": b"\0a",
        f"'{UUID(int=2**127 + 5)}'::UUID": UUID(int=2**127 + 5),
        "'b'::ENUM('a', 'b')": "b",
    }
    columns = ", ".join(f'{sql} AS "{n} ""{{}}; {"é" * 40}"' for n, sql in enumerate(values))
    publish(home, f"CREATE TABLE custom.m AS SELECT {columns}; INSERT INTO custom.m DEFAULT VALUES")
    cli("sync", url, "--model", "m")
    pg.execute("CREATE VIEW v AS SELECT * FROM pricelake_custom.m")
    cli("sync", url, "--model", "m")
    assert rows(pg, "SELECT * FROM v") == [tuple(values.values()), (None,) * len(values)]


@pytest.mark.parametrize(("digits", "scale"), [(18, 4), (4, 1), (9, 9), (38, 0), (38, 11)])
def test_amounts_are_exact(home, cli, url, pg, digits, scale):
    draw, texts = random.Random(17), ["0"]
    for _ in range(1000):
        figures = "".join(draw.choices("0000123459", k=draw.randint(1, digits)))
        texts.append(format(Decimal(draw.choice("+-") + f"{figures}e-{scale}"), "f"))
    publish(home, f"CREATE TABLE a AS SELECT unnest({texts})::DECIMAL({digits},{scale}) AS n")
    cli("sync", url)
    assert sorted(rows(pg, "SELECT n FROM pricelake.a")) == sorted((Decimal(t),) for t in texts)


def test_infinite_and_early_times_stay_what_they_are(home, cli, url, pg):
    kinds, texts = ("date", "timestamp", "timestamptz"), ("infinity", "-infinity", "1899-02-03")
    columns = ", ".join(f"t::{kind} AS {kind}_, [t::{kind}] AS {kind}s" for kind in kinds)
    made = f"CREATE TABLE custom.m AS SELECT t, {columns} FROM unnest({list(texts)}) u (t)"
    publish(home, f"SET TimeZone = 'UTC'; {made}")
    cli("sync", url, "--model", "m")
    pg.execute("SET TimeZone = 'UTC'")
    same = " AND ".join(f"{kind}_ = t::{kind} AND {kind}s[1] = t::{kind}" for kind in kinds)
    assert rows(pg, f"SELECT count(*) FROM pricelake_custom.m WHERE {same}") == [(3,)]


def test_the_command_does_not_undo_what_the_settings_send(home, cli, url, pg):
    private = "COMMENT ON TABLE b IS 'Private.'"
    tables_ = (f"CREATE TABLE {name} AS SELECT 1 AS n" for name in ("a", "b", "custom.m"))
    publish(home, ";".join([*tables_, private]))
    settings = home.path / "settings.yaml"
    settings.write_text("postgres: {connection: c, schema: bi, models: [m]}")
    cli("sync", url)
    cli("sync", url, "--schema", "other")
    sent = [tables(pg, schema) for schema in ("bi", "bi_custom", "other_custom", "pricelake")]
    assert sent == [{"a"}, {"m"}, set(), set()]

    settings.write_text("postgres: {connection: c, schema: bi, private: true}")
    cli("sync", url, "--private")
    assert "--no-private" in cli("sync", url, code=1).err
    cli("sync", url, "--schema", "other")
    assert (tables(pg, "bi"), tables(pg, "other")) == ({"a", "b"}, {"a"})
    cli("sync", url, "--no-private")
    assert tables(pg, "bi") == {"a"}


def test_a_model_goes_only_when_asked_and_its_mistake_stops_nothing_else(home, cli, url, pg):
    def models(n, m):
        script = f"CREATE TABLE a AS SELECT {n} AS n; CREATE TABLE custom.a AS SELECT 7 AS cost"
        publish(home, script + (f"; CREATE TABLE custom.m AS SELECT {m}" if m else ""))

    models(0, "1 AS x")
    for flags, sent in ([], ""), (["--private"], "am"), (["--model", "m"], "m"):
        cli("sync", url, *flags)
        assert tables(pg, "pricelake_custom") == set(sent)
    pg.execute("CREATE VIEW v AS SELECT x FROM pricelake_custom.m")
    mistakes = {
        None: "made no custom.m",
        "'one' AS x": "view public.v uses it",
        "2 AS x, 2 AS xmin": "system column",
        "2 AS x, {'n': 'nan'::DOUBLE} AS y": "json",
        "2 AS x, (1::HUGEINT << 126) + (1::HUGEINT << 125) AS y": "38",
    }
    for n, (model, told) in enumerate(mistakes.items(), 1):
        models(n, model)
        said = cli("sync", url, "--model", "m", code=1).err
        assert "models/m.sql was not synced" in said
        assert told in said
        assert "ALTER TABLE" not in said
        assert rows(pg, "SELECT n, x FROM pricelake.a, v") == [(n, 1)]


def test_a_model_that_reads_cost_needs_private_also_when_it_is_named(market, cli, url, pg):
    market.models.mkdir(exist_ok=True)
    (market.models / "dear.sql").write_text("SELECT max(cost) * 2 AS x FROM price_position")
    (market.models / "offers.sql").write_text("SELECT count(*) AS n FROM price_position")
    cli("build")
    cli("sync", url, "--private")
    assert rows(pg, "SELECT x FROM pricelake_custom.dear") == [(Decimal("123.46"),)]
    said = cli("sync", url, "--model", "dear", "--model", "offers", code=1).err
    assert "custom.dear, or it reads a private column" in said
    assert tables(pg, "pricelake_custom") == {"offers"}
    assert rows(pg, "SELECT n FROM pricelake_custom.offers") == [(5,)]


def test_views_grants_and_indexes_outlive_a_change_of_columns(home, cli, url, pg):
    build(home, 1, ", 1 AS gone, 1 AS retyped")
    cli("sync", url)
    pg.execute("""CREATE VIEW v AS SELECT n FROM pricelake.a; CREATE INDEX i ON pricelake.a (n);
        GRANT USAGE ON SCHEMA pricelake TO dashboard;
        GRANT SELECT ON v, pricelake.a TO dashboard""")
    build(home, 2, ", 'new' AS added, 'two' AS retyped")
    cli("sync", url)
    with psycopg.connect(url, user="dashboard") as reader:
        assert rows(reader, "SELECT * FROM v, pricelake.a") == [(2, 2, "new", "two")]
    pg.execute("DROP INDEX pricelake.i")
    build(home, "'three'")
    assert "view public.v uses it" in cli("sync", url, code=1).err
    assert rows(pg, BOTH) == [(2, 2)]


@pytest.mark.parametrize(
    ("script", "told"),
    [
        ("DROP TABLE pricelake.b; CREATE TABLE pricelake.b AS SELECT 1 AS n", "make pricelake.b"),
        ("DROP TABLE pricelake.b; CREATE VIEW pricelake.b AS SELECT 1 AS n", "make pricelake.b"),
        ("DROP TABLE pricelake.pricelake_sync", "make pricelake.a, pricelake.b"),
        ("COMMENT ON TABLE pricelake.pricelake_sync IS 'Mine'", "make pricelake.pricelake_sync"),
        (
            """ALTER TABLE pricelake.b ADD UNIQUE (n);
            CREATE TABLE notes (n int REFERENCES pricelake.b (n) ON DELETE CASCADE)""",
            "public.notes has a foreign key",
        ),
    ],
)
def test_it_overwrites_no_table_that_it_did_not_make(home, cli, url, pg, script, told):
    build(home, 1)
    cli("sync", url)
    pg.execute(script)
    build(home, 2)
    assert told in cli("sync", url, code=1).err
    assert rows(pg, BOTH) == [(1, 1)]


def test_it_shares_a_schema_that_was_made_for_it(home, cli, url, pg, monkeypatch):
    pg.execute("""CREATE SCHEMA bi; GRANT ALL ON SCHEMA bi TO dashboard;
        CREATE TABLE bi.notes AS SELECT 9""")
    monkeypatch.setenv("PRICELAKE_POSTGRES_URL", url := url.replace("loader", "dashboard"))
    build(home, 1)
    assert "permission denied" in cli("sync", code=1).err
    cli("sync", "--schema", "bi")
    with psycopg.connect(url) as owner:
        owner.execute("ALTER TABLE bi.a RENAME TO saved")
    cli("sync", "--schema", "bi")
    assert tables(pg, "bi") == {"a", "b", "notes", "saved"}


def test_a_kill_in_the_middle_leaves_the_last_build(home, cli, url, pg):
    build(home, 1)
    cli("sync", url)
    publish(
        home,
        "CREATE TABLE a AS SELECT 2 AS n; CREATE VIEW b AS SELECT 2 AS n FROM range(9e9::BIGINT)",
    )
    copying = """SELECT 1 FROM pg_stat_progress_copy
        WHERE relid = 'pricelake.b'::regclass AND tuples_processed > 0"""
    line = [sys.executable, "-m", "pricelake", "--home", home.path, "sync", url]
    with subprocess.Popen(line) as running:
        try:
            until(lambda: rows(pg, copying), seconds=90, pause=0.02)
            assert rows(pg, BOTH) == [(1, 1)]
        finally:
            running.kill()
    assert rows(pg, BOTH) == [(1, 1)]
    build(home, 3)
    cli("sync", url)
    assert (rows(pg, BOTH), tables(pg)) == ([(3, 3)], {"a", "b"})


def test_readers_see_whole_builds_while_syncs_race_and_add_columns(home, url, pg):
    build(home, 0)
    sync(home, url, SyncOptions())
    seen = set()
    with ThreadPoolExecutor() as pool, psycopg.connect(url) as slow:
        slow.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        slow.execute("SELECT 1")
        for n in range(1, 5):
            build(home, n, f", 1 AS added_{n // 2}")
            syncs = [pool.submit(sync, home, url, SyncOptions()) for _ in range(2)]
            while not all(one.done() for one in syncs):
                seen.update(rows(pg, BOTH))
            assert [one.result() for one in syncs] == [[], []]
        assert rows(slow, BOTH) == [(0, 0)]
    assert {(n, n) for n in range(4)} <= seen <= {(n, n) for n in range(5)}


def test_an_open_transaction_holds_up_only_a_change_of_columns(home, cli, url, pg, monkeypatch):
    monkeypatch.setattr(target, "LOCK_TRIES", 1)
    build(home, 1)
    cli("sync", url)
    with psycopg.connect(url) as reader:
        rows(reader, BOTH)
        build(home, 2)
        cli("sync", url)
        build(home, 3, ", 1 AS added")
        assert "stayed in use" in cli("sync", url, code=1).err
        assert rows(reader, BOTH) == [(2, 2)]


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ("postgresql://loader:sesame@{}/postgres", "password authentication failed"),
        ("postgresql+psycopg://loader@{}/postgres?password=sesame", "authentication failed"),
        ("postgresql://sesame:sesame@{}/postgres", "authentication failed"),
        ("postgresql://loader:sesame@{}/postgres?sslmode=require", "SSL"),
        ("postgresql://loader:open@sesame@{}/postgres", "Cannot read the URL"),
        ("postgresql://loader:sesame/sesame@{}/postgres", "Cannot read the URL"),
        ("postgresql://loader:sesame%zz@{}/postgres", "Cannot read the URL"),
        ("postgresql://loader:open sesame@{}/postgres", "Cannot read the URL"),
        ("postgresql://loader@{}/postgres?password=open&sesame", "Cannot read the URL"),
        ("postgresql://127.0.0.1:sesame/postgres", "Cannot read the URL"),
        ("mysql://loader:sesame@{}/postgres", "Cannot read the URL"),
    ],
)
def test_no_error_holds_the_password(home, cli, server, given, told):
    build(home, 1)
    given = given.format(f"127.0.0.1:{server.info.port}")
    said = cli("sync", *given.split(), code=1).err
    assert told in said
    with pytest.raises(PricelakeError) as error:
        sync(home, given, SyncOptions())
    assert "sesame" not in said + "".join(traceback.format_exception(error.value))


@pytest.mark.parametrize("form", ["{}", "{{connection: {}}}", "{{connection: a, schema: {}}}"])
def test_a_url_in_the_settings_is_refused_and_not_repeated(home, form):
    url = "'postgresql://me:sesame@127.0.0.1/db'"
    (home.path / "settings.yaml").write_text(f"postgres: {form.format(url)}")
    with pytest.raises(PricelakeError, match=r"settings\.yaml: postgres") as error:
        _ = home.settings
    assert "sesame" not in str(error.value)


def test_a_table_that_cannot_be_read_to_its_end_is_not_sent_in_part(home, cli, url, pg):
    build(home, 1)
    cli("sync", url)
    late = "SELECT if(range < 900000, 2, error('unreadable')) AS n FROM range(1000000)"
    publish(home, f"CREATE TABLE a AS SELECT 2 AS n; CREATE VIEW b AS {late}")
    assert "unreadable" in cli("sync", url, code=1).err
    assert rows(pg, BOTH) == [(1, 1)]
