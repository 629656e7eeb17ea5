"""Deletes old replies, but for those that the published build shows to be needed."""

from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import cache, partial

from pricelake.core.errors import OldWarehouse
from pricelake.lake import catalogue, generations, replies, templates
from pricelake.lake.batches import Batch
from pricelake.lake.home import Home
from pricelake.transforms import lineage
from pricelake.transforms.workspace import Workspace

# Age counts from the site's latest reading, so that neither a pause nor a clock ends a price.
_HOLDING = """
SELECT split_part(reply_id, '/', 1) AS batch_id,
    list_sort(list(DISTINCT split_part(reply_id, '/', 2)::INT))
FROM (
    SELECT reply_id
    FROM spans
    QUALIFY valid_from = max(valid_from) OVER (PARTITION BY offer_id) AND listed
        AND price_seen::DATE + $2::INT >= max(last_seen) OVER (PARTITION BY site)::DATE
)
WHERE list_contains($1, batch_id)
GROUP BY batch_id
"""
# Evidence is asked for by the day, so a spell's first and last days are kept whole.
_UNDER_MAP = """
SELECT DISTINCT offer_id, shop_price AS price,
    starts::DATE::TIMESTAMP AS since, (u.until::DATE + 1)::TIMESTAMP AS until
FROM under_map u
WHERE site = $site AND starts::DATE <= $last AND $first < u.until::DATE + 1
"""


def expire(home: Home, site: str | None = None, now: datetime | None = None) -> int:
    """Delete the replies older than `keep_replies_days`, and return how many files they were.

    Those behind a price that still holds or a MAP violation are kept. What was learned from the
    others goes too, once no crawl recalls it. `site` is a name under which batches lie.
    """
    lake, now, deleted = home.lake, now or datetime.now(UTC), 0
    oldest = now - timedelta(days=home.settings.keep_replies_days)
    for name in [site] if site else catalogue.sites(lake):
        files, landed = replies.files_by_part(lake, name), catalogue.stored(lake, name)
        old = _ended_before(landed, oldest)
        if old := [one for one in old if any(map(files.get, one.manifest.files("replies")))]:
            if generations.current(lake):
                deleted += _thin(home, old, landed, files)
            else:
                deleted += sum(replies.thin(lake, one.manifest, files, [], set) for one in old)
        templates.expire(lake, name, oldest, now)
    return deleted


def _ended_before(landed: list[Batch], oldest: datetime) -> list[Batch]:
    """A misdated batch is at least as old as those that landed after it."""
    old = [batch for batch in landed if batch.manifest.observed_to < oldest and not batch.misdated]
    last = max((b.manifest.number for b in old if b.manifest.dated < oldest), default=0)
    return old + [batch for batch in landed if batch.misdated and batch.manifest.number < last]


def _thin(home: Home, old: list[Batch], landed: list[Batch], files: dict[str, list[str]]) -> int:
    """Until a build has read a crawl, nobody knows which of its replies are needed."""
    with ExitStack() as stack:
        try:
            work = stack.enter_context(lineage.open_published(home, "spans", "under_map"))
        except (lineage.BuildNeeded, OldWarehouse):
            return 0
        built = {batch.id: batch for batch in work.plan.published}
        terms = [[batch.id for batch in old], home.settings.carry_days]
        holding = dict(work.db.execute(_HOLDING, terms).fetchall())
        deleted = 0
        for batch in old:
            # A replay's observations point to the replies of the crawl that it corrects.
            readings = [one for one in landed if batch.id in (one.id, *one.manifest.supersedes)]
            if all(b.id in built for b in readings if b.status in ("published", "pending")):
                read = [built[one.id] for one in readings if one.id in built]
                evidence = cache(partial(_behind_violations, work, read))
                wanted = holding.get(batch.id, [])
                deleted += replies.thin(home.lake, batch.manifest, files, wanted, evidence)
        return deleted


def _behind_violations(work: Workspace, read: list[Batch]) -> set[str]:
    found = set()
    for batch in read:
        facts = batch.manifest
        first, last = (at.replace(tzinfo=None) for at in (facts.observed_from, facts.observed_to))
        terms = {"site": facts.site, "first": first, "last": last}
        seen = lineage.price_sightings(work, [batch], _UNDER_MAP, terms)
        found |= {one.reply_id for one in seen if one.reply_id}
    return found
