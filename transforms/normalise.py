"""Normalise URLs: give each raw URL the one URL of the page that it shows."""

import logging

from pricelake.core import urls
from pricelake.core.url_rules import page_key
from pricelake.transforms.site_parts import SitePart
from pricelake.transforms.workspace import Row, Workspace, texts

logger = logging.getLogger(__name__)

_PARSED = texts("site", "url", "canonical_url", "own_url", "claimed_url", "options")
_KEYS = texts("site", "page_url", "page_key")
_UNPARSED = """
    (SELECT site, url, canonical_url FROM all_observations WHERE url IS NOT NULL
    UNION SELECT site, url, '' FROM fetches WHERE outcome = 'gone')
    EXCEPT SELECT site, url, canonical_url FROM base_parsed_urls
"""


def normalise_urls(work: Workspace) -> None:
    """Parse the URLs that no earlier build has."""
    part, tables = SitePart(work), {"parsed_urls": _PARSED, "page_keys": _KEYS}
    part.keep_others(*tables)
    if not part.groups:
        return
    work.read(work.plan.workload(part.sites).batches)
    for table, schema in tables.items():
        if not part.load_base(table):
            work.view(f"base_{table}", [], schema)
    work.map_rows("new_urls", _UNPARSED, _parse, _PARSED)
    part.append("parsed_urls", "FROM new_urls")
    distinct = work.count("(SELECT DISTINCT claimed_url FROM new_urls)")
    logger.info("%d new raw URLs come to %d normalised ones", work.count("new_urls"), distinct)
    _apply_rules(work, part)


def _apply_rules(work: Workspace, part: SitePart) -> None:
    """Save the key of each URL of a site that has learned rules."""
    rules = {site: learned for site in part.sites if (learned := work.plan.url_rules.get(site))}
    if not rules:
        part.save("page_keys", "FROM base_page_keys LIMIT 0")
        return
    part.load("parsed_urls")
    work.view_rows("sites_with_rules", zip(rules), texts("site"))
    work.view_rows("same_rule_sites", zip(filter(work.plan.keeps_rules, rules)), texts("site"))
    work.run("sql/unkeyed_urls")
    keys = ((site, url, page_key(rules[site], url)) for site, url in work.rows("FROM unkeyed_urls"))
    work.view_rows("new_keys", keys, _KEYS)
    part.save("page_keys", "FROM kept_keys UNION ALL FROM new_keys")


def _parse(site: str, url: str, canonical_url: str) -> Row:
    own, options = urls.normalise(url), urls.variant_query(url)
    is_own = not canonical_url or (canonical_url == own and not options)
    claimed = _claimed(own, options, canonical_url) if own and not is_own else None
    return site, url, canonical_url, own, claimed or own, options


def _claimed(own: str, options: str, canonical_url: str) -> str | None:
    """The canonical link, unless it points at another host or the home page.

    Shops point every variant at one canonical page, so the variant's parameters are put back.
    """
    canonical = urls.normalise(canonical_url, own)
    if not canonical or canonical == urls.absolute("/", canonical):
        return None
    if urls.site_of(own) != urls.site_of(canonical):
        return None
    if not options:
        return canonical
    page, _, query = canonical.partition("?")
    others = [p for p in query.split("&") if p not in urls.variant_query(canonical).split("&")]
    return urls.normalise(f"{page}?{'&'.join([*others, options])}")
