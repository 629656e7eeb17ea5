"""What crawls have learned of a shop's pages: a small file for each crawl, under its batch's id.

Only those of published batches count, so nothing is kept of a crawl that is held or retracted.
"""

import gzip
import zlib
from collections.abc import Sequence
from datetime import datetime

from pydantic import TypeAdapter, ValidationError

from pricelake.core.template import Learned
from pricelake.lake import batches, catalogue
from pricelake.lake.batches import Batch, Manifest
from pricelake.lake.storage import ABANDONED, Lake

WALKS, OTHER_CRAWLS = 3, 5
"""A crawl recalls the last few of each. What none of them saw is forgotten."""
_LEARNED = TypeAdapter(Learned)


def store(lake: Lake, batch_id: str, learned: Learned) -> None:
    lake.put(_key(batch_id), gzip.compress(_LEARNED.dump_json(learned), mtime=0))


def load(lake: Lake, crawl: Manifest) -> Learned | None:
    """None if the file is gone or unreadable, as all of it can be learned again."""
    try:
        return _LEARNED.validate_json(gzip.decompress(lake.read(_key(crawl.batch_id))))
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValidationError):
        return None


def is_walk(crawl: Manifest) -> bool:
    return bool(crawl.counts.get("walks"))


def recalled(earlier: Sequence[Batch]) -> list[Manifest]:
    """The crawls among a site's batches that the next one learns from, the oldest first."""
    published = (batch.manifest for batch in earlier if batch.status == "published")
    crawls = [one for one in published if one.kind == "crawl"]
    walks = [one for one in crawls if is_walk(one)][-WALKS:]
    others = [one for one in crawls if not is_walk(one)][-OTHER_CRAWLS:]
    since = walks[0].batch_id if len(walks) == WALKS else ""
    return sorted([*walks, *(o for o in others if o.batch_id > since)], key=lambda o: o.batch_id)


def expire(lake: Lake, site: str, oldest: datetime, now: datetime) -> int:
    """Delete what no crawl will recall, nor the replay of one that ended after `oldest`."""
    landed = catalogue.read(lake, site)
    old = [batch for batch in landed if batch.manifest.observed_to < oldest]
    needless = {batch.id for batch in old} - {crawl.batch_id for crawl in recalled(old)}
    known = {_key(batch.id): batch.id for batch in landed}
    expired = [
        key
        for key, stored_at in lake.times(f"templates/site={site}").items()
        if (known[key] in needless if key in known else stored_at < now - ABANDONED)
    ]
    for key in expired:
        lake.delete(key)
    return len(expired)


def _key(batch_id: str) -> str:
    return f"templates/site={batches.stored_as(batch_id)}/{batch_id}.json.gz"
