"""A site's crawls that began and did not end well. The next one resumes from what they stored."""

from collections.abc import Iterator
from contextlib import contextmanager

from pricelake.lake import batches
from pricelake.lake.lease import Lease
from pricelake.lake.storage import Lake

KEPT = 5
"""Of a site that fails again and again."""


@contextmanager
def crawling(lake: Lake, site: str) -> Iterator[tuple[str, list[str]]]:
    """Be the site's one crawl. Yields a new batch id, and those of the crawls to resume from."""
    folder = f"unfinished/site={site}"
    with Lease(lake, f"crawl-{site}"):
        begun = [key.rpartition("/")[2] for key in lake.keys(folder)]
        ended = _statuses(lake, site) if begun else {}
        batch_id = batches.new_batch_id(site)
        lake.put(f"{folder}/{batch_id}", b"")
        yield batch_id, [one for one in begun if ended.get(one, "failed") == "failed"]

        ended = _statuses(lake, site)
        has_failed = ended.get(batch_id, "failed") == "failed"
        for one in begun[:-KEPT] if has_failed else (*begun, batch_id):
            if one not in ended:
                lake.delete_folder(batches.folder(one))
            lake.delete(f"{folder}/{one}")


def _statuses(lake: Lake, site: str) -> dict[str, batches.Status]:
    return {batch.id: batch.status for batch in batches.catalogue(lake, site)}
