"""Normalise URLs: give each raw URL the one URL of the page that it shows."""

import logging

import pyarrow as pa

from pricelake.core import urls
from pricelake.core.url_rules import page_key
from pricelake.transforms.workspace import Workspace

logger = logging.getLogger(__name__)

_COLUMNS = ("url", "canonical_url", "own_url", "claimed_url", "options")
_PARSED = pa.schema(dict.fromkeys(_COLUMNS, pa.string()))
_KEYS = pa.schema(dict.fromkeys(("site", "page_url", "page_key"), pa.string()))
_UNPARSED = """
    (SELECT url, canonical_url FROM all_observations WHERE url IS NOT NULL
    UNION SELECT url, '' FROM fetches WHERE outcome = 'gone')
    EXCEPT SELECT url, canonical_url FROM base_parsed_urls
"""


def normalise_urls(work: Workspace) -> None:
    """Parse the URLs that no earlier build has."""
    work.read(work.plan.workload().batches)
    work.load_base("parsed_urls", schema=_PARSED)
    work.map_rows("new_urls", _UNPARSED, _parse, _PARSED)
    work.save("parsed_urls", "FROM base_parsed_urls UNION ALL FROM new_urls")
    distinct = work.count("(SELECT DISTINCT claimed_url FROM new_urls)")
    logger.info("%d new raw URLs come to %d normalised ones", work.count("new_urls"), distinct)
    _apply_rules(work)


def _apply_rules(work: Workspace) -> None:
    """Save the key of each URL of a site that has learned rules."""
    rules = work.plan.url_rules

    def keyed(site: str, page_url: str) -> dict[str, str]:
        return {"site": site, "page_url": page_url, "page_key": page_key(rules[site], page_url)}

    work.load("parsed_urls")
    work.load_base("page_keys", schema=_KEYS)
    sites = [site for site in rules if rules[site]]
    work.db.execute(
        "CREATE TABLE sites_with_rules AS"
        " SELECT unnest(?::VARCHAR[]) AS site, unnest(?::BOOLEAN[]) AS kept",
        [sites, [work.plan.keeps_rules(site) for site in sites]],
    )
    work.run("sql/unkeyed_urls")
    work.map_rows("new_keys", "FROM unkeyed_urls", keyed, _KEYS)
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
