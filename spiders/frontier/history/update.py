"""Taking one more crawl into a history, which is two Parquet files in a folder."""

from dataclasses import fields
from datetime import datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pricelake.core.offer import DOUBTFUL_PRICE
from pricelake.lake import batch_rows
from pricelake.lake.batches import Manifest
from pricelake.lake.storage import Lake
from pricelake.spiders.frontier.change_rates import DAY_SECONDS, Rates

TABLES = ("pages", "cards")
RATE_COLUMNS = [field.name for field in fields(Rates)]
_LEARNED = [name for name in RATE_COLUMNS if name != "cohort"]
_PARQUET = "(COMPRESSION zstd, ROW_GROUP_SIZE 20480)"  # Small groups keep the memory small.


def run(db: DuckDBPyConnection, script: str) -> None:
    db.execute(Path(__file__).with_name(f"{script}.sql").read_text())


def days(moment: datetime) -> float:
    return moment.timestamp() / DAY_SECONDS


def add_crawl(
    db: DuckDBPyConnection, lake: Lake, crawl: Manifest, forget: float, into: Path
) -> None:
    """Write what `db`'s pages and cards become. Pages not met since the day `forget` go."""
    db.register("fetches", batch_rows.scan_one(lake, db, crawl, "fetches"))
    db.register("observations", batch_rows.scan_one(lake, db, crawl, "observations"))
    db.execute("SET VARIABLE forget_before = ?::DOUBLE", [forget])
    db.execute("SET VARIABLE doubtful_price = ?::TEXT", [DOUBTFUL_PRICE])
    run(db, "crawl")
    run(db, "update")
    unrated = into / "unrated.parquet"
    db.execute(f"COPY next_cards TO ? {_PARQUET}", [str(into / "cards.parquet")])
    db.execute(f"COPY (FROM next_pages ORDER BY key) TO ? {_PARQUET}", [str(unrated)])

    db.register("unrated", db.read_parquet(str(unrated)))
    db.register("rates", _learn(db, days(crawl.observed_to)))
    outdated = ", ".join(["asked", "changed", *_LEARNED])
    rated = f"SELECT u.* EXCLUDE ({outdated}), r.* FROM unrated u POSITIONAL JOIN rates r"
    db.execute(f"COPY ({rated}) TO ? {_PARQUET}", [str(into / "pages.parquet")])
    db.unregister("rates")


def _learn(db: DuckDBPyConnection, ended: float) -> pa.Table:
    learned = ", ".join(f"coalesce({name}, 0) AS {name}" for name in _LEARNED)
    columns = db.execute(
        f"""SELECT hash(shelf, availability = 'out_of_stock', item IS NULL) AS cohort, {learned},
                asked, changed, if(asked, greatest(met_at, priced_at), ?) AS moment
            FROM unrated""",
        [ended],
    ).fetchnumpy()
    arrays = {name: np.asarray(column) for name, column in columns.items()}
    arrays["cohort"] = np.unique(arrays["cohort"], return_inverse=True)[1]
    rates = Rates(*(arrays.pop(name) for name in RATE_COLUMNS))
    rates.learn(arrays["asked"], arrays["changed"], arrays["moment"])
    return pa.table(vars(rates))
