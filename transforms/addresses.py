"""Normalise URLs: give each raw URL the one address of the page that it shows."""

import logging

import pyarrow as pa

from pricelake.core import urls
from pricelake.core.url_rules import page_key
from pricelake.transforms.workspace import Workspace

logger = logging.getLogger(__name__)

_COLUMNS = ("url", "canonical_url", "own_address", "claimed_address", "options")
_SCHEMA = pa.schema(dict.fromkeys(_COLUMNS, pa.string()))
_KEYS = pa.schema(dict.fromkeys(("site", "address", "page_key"), pa.string()))


def normalise_urls(work: Workspace) -> None:
    """Parse the URLs that no earlier build has."""
    work.read(work.plan.workload().batches)
    work.load_base("parsed_urls")
    if not work.plan.base:
        work.db.register("base_parsed_urls", _SCHEMA.empty_table())
    raw = work.db.sql(
        """(SELECT url, canonical_url FROM all_observations WHERE url IS NOT NULL
            UNION SELECT url, '' FROM fetches WHERE outcome = 'gone')
           EXCEPT SELECT url, canonical_url FROM base_parsed_urls"""
    ).to_arrow_table()
    parts = [
        pa.RecordBatch.from_pylist([_parse(**row) for row in part.to_pylist()], _SCHEMA)
        for part in raw.to_batches(50_000)
    ]
    work.db.register("new_urls", pa.Table.from_batches(parts, _SCHEMA))
    work.save("parsed_urls", "FROM base_parsed_urls UNION ALL FROM new_urls")
    distinct = work.count("(SELECT DISTINCT claimed_address FROM new_urls)")
    logger.info("%d new raw URLs come to %d addresses", len(raw), distinct)
    _apply_rules(work)


def _apply_rules(work: Workspace) -> None:
    """Save the key of each address of a site that has learned rules."""
    rules = work.plan.url_rules
    work.load("parsed_urls")
    work.load_base("page_keys")
    if not work.plan.base:
        work.db.register("base_page_keys", _KEYS.empty_table())
    sites = {"site": pa.array([site for site in rules if rules[site]], pa.string())}
    kept = [work.plan.keeps_rules(site) for site in sites["site"].to_pylist()]
    work.db.register("ruled_sites", pa.table(sites | {"kept": pa.array(kept, pa.bool_())}))
    work.run("sql/dedupe/unkeyed")
    parts = [
        pa.RecordBatch.from_pylist(
            [r | {"page_key": page_key(rules[r["site"]], r["address"])} for r in part.to_pylist()],
            _KEYS,
        )
        for part in work.db.sql("FROM unkeyed").to_arrow_table().to_batches(50_000)
    ]
    work.db.register("new_keys", pa.Table.from_batches(parts, _KEYS))
    work.save("page_keys", "FROM kept_keys UNION ALL FROM new_keys")


def _parse(url: str, canonical_url: str) -> dict[str, str | None]:
    own, options = urls.normalise(url), urls.variant_query(url)
    claimed = _claimed(own, options, canonical_url) if own and canonical_url else None
    return dict(zip(_COLUMNS, (url, canonical_url, own, claimed or own, options), strict=True))


def _claimed(own: str, options: str, canonical_url: str) -> str | None:
    """The canonical link, unless it points at another host or the home page.

    Shops point every variant at one canonical page, so the variant's parameters are put back.
    """
    canonical = urls.normalise(canonical_url, own)
    if not canonical or canonical == urls.absolute("/", canonical):
        return None
    if len({(urls.host(url) or "").removeprefix("www.") for url in (own, canonical)}) > 1:
        return None
    if not options:
        return canonical
    page, _, query = canonical.partition("?")
    others = [p for p in query.split("&") if p not in urls.variant_query(canonical).split("&")]
    return urls.normalise(f"{page}?{'&'.join([*others, options])}")
