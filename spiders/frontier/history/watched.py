"""The pages that the watchlist names, read from the marts of the lake's published build."""

from duckdb import DuckDBPyConnection

from pricelake.lake import generations
from pricelake.lake.storage import Lake


def watched_urls(db: DuckDBPyConnection, lake: Lake, site: str) -> list[str]:
    """The URLs of a site's offers of watched products."""
    if not (build := generations.current(lake)):
        return []
    keys = [f"builds/{build.build_id}/marts/{mart}.parquet" for mart in ("offers", "watchlist")]
    if not all(map(lake.exists, keys)):
        return []
    db.register("offers", lake.scan(db, keys[:1]))
    db.register("watchlist", lake.scan(db, keys[1:]))
    query = (
        "SELECT url FROM offers SEMI JOIN watchlist USING (product_id) WHERE site = ? AND url <> ''"
    )
    return [url for (url,) in db.execute(query, [site]).fetchall()]
