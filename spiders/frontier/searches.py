"""Marketplaces: which sites are kept to their listings, and where their searches begin."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home
from pricelake.spiders.readers import Reply, all_readers


def is_confined(home: Home, site: Site) -> bool:
    return any(
        reader.claims(Reply(b"", url)) or reader.search_url(url, "any")
        for reader in all_readers(home)
        if reader.confined
        for url in site.start_urls
    )


def has_search_reader(home: Home, url: str) -> bool:
    return any(reader.search_url(url, "any") for reader in all_readers(home))


def with_searches(home: Home, site: Site, watched: Iterable[str] = ()) -> Site:
    """The site with a start page for each query. They replace a home page, and join any other.

    What is `watched` is searched for only where a reader knows how.
    """
    readers = all_readers(home)
    searches = [
        search
        for query in (*site.queries, *watched)
        for url in site.start_urls
        for reader in readers
        if (search := reader.search_url(url, query))
    ]
    if site.queries and not searches:
        raise PricelakeError(
            f"No reader knows how to search {site.start_urls[0]}, so the site {site.name} cannot "
            "have queries without a `flow`. Write one (`pricelake add URL --query WORDS` does), "
            "or leave out `queries` to crawl the whole shop."
        )
    if not searches:
        return site
    kept = [url for url in site.start_urls if urlsplit(url)[2:4] != ("/", "")]
    return site.model_copy(update={"start_urls": list(dict.fromkeys(kept + searches))})
