"""A home with one good build, a file that comes next, and what a run with no fault makes of it."""

import duckdb

import pricelake
from pricelake.lake import installed
from pricelake.transforms.mart_files import MARTS
from tests.batches import days_ago

_VARYING = "batch_id|reply_id|age_hours|last_.*_at|observation$|lineage"


def price_file(folder, days, cents, offers=12):
    """Its last row goes to quarantine."""
    day = f"{days_ago(days):%F}"
    rows = [f"Kettle {n},K{n},{n + 10}.{cents},EUR,{day}" for n in range(offers)]
    lines = ["name,sku,price,currency,observed_at", *rows, f"Toaster,T,call us,EUR,{day}"]
    (path := folder / f"prices-{days}.csv").write_text("\n".join(lines))
    return path


def tables(home):
    """Every mart, but for the columns that tell when it was run."""
    columns = f"COLUMNS(lambda name: NOT regexp_matches(name, '{_VARYING}'))"
    with pricelake.connect(home.path) as warehouse:
        return {
            mart: sorted(map(repr, warehouse.sql(f"SELECT {columns} FROM {mart}")))
            for mart in MARTS
        }


def sizes(home):
    """The rows of each Parquet mart."""
    with duckdb.connect() as db:
        return {m: db.read_parquet(str(home.marts / f"{m}.parquet")).shape[0] for m in MARTS}


def sizes_of(tables):
    return {mart: len(rows) for mart, rows in tables.items()}


def leftovers(home):
    """Scratch folders, claims and copies that should be gone after a run that went well."""
    found = [*(home.path.parent / "tmp").iterdir(), *home.path.glob(".copy-*")]
    return [*found, *list(home.marts.glob(".copy-*"))[1:], *home.lake.keys("leases")]


def move_to_s3(source, home):
    """Give a home whose lake is on S3 what a local one has."""
    for key in source.lake.keys("."):
        home.lake.put(key.removeprefix("./"), source.lake.read(key))
    installed.install(home)
