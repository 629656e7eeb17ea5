"""Splits a site among workers by URL.

The crawl keeps the frontier, the conduct and the batch, so there is one pace and no page is asked
for twice. Once a request may go, the shard that owns its URL fetches and reads it. Shards are only
ever a help: the crawl fetches for any that is not there.
"""

import hashlib
import os
from importlib.metadata import version
from importlib.util import find_spec

from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home

REDIS_VARIABLE = "PRICELAKE_REDIS_URL"


def redis_url() -> str | None:
    url = os.environ.get(REDIS_VARIABLE)
    if url and not find_spec("redis"):
        raise PricelakeError(
            f"{REDIS_VARIABLE} needs the `cluster` extra. In pricelake's folder, run: "
            "pip install '.[cluster]'"
        )
    return url or None


def channel(home: Home, site: Site, shard: int) -> str:
    """Only those who would read a page alike meet: same lake, site file and release."""
    file = site.model_dump_json(exclude={"start_urls"})  # A crawl adds searches to those.
    terms = f"{home.lake.location} {file} {version('pricelake')}"
    return f"pricelake:{site.name}:{hashlib.sha256(terms.encode()).hexdigest()[:16]}:{shard}"
