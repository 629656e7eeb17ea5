"""Replay: read a crawl's stored replies again with today's readers, and send no request."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

import duckdb

from pricelake.config.flow import EXTRACTOR
from pricelake.config.site_files import site_or_default
from pricelake.config.sites import Site
from pricelake.core.offer import Reading
from pricelake.core.template import Learned
from pricelake.lake import batch_rows, batches, catalogue, replies, templates
from pricelake.lake.batch_writer import BatchWriter, Reply
from pricelake.lake.batches import Batch, Manifest
from pricelake.lake.home import Home
from pricelake.lake.schema import OBSERVATIONS, Outcome
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.extraction.shop import FirstReadings, Shop, may_replace
from pricelake.spiders.frontier.named_pages import only_product
from pricelake.spiders.known_shop import load_shop
from pricelake.spiders.readers import read

logger = logging.getLogger(__name__)

# A reader that is only more or less sure of the same reading has nothing to correct.
_COMPARED = """* EXCLUDE (batch_id) REPLACE (
    confidence IS NULL AS confidence,
    regexp_replace(raw, '"confidence": ?[0-9.e-]+', '', 'g') AS raw
)"""


def replay(home: Home, site_name: str, since: date | None = None) -> Iterator[str]:
    """Yield, oldest first, the id of a correcting batch for each crawl that now reads otherwise.

    Validate each before taking the next, so that the gate compares it with corrected history.
    """
    site = site_or_default(home, site_name)
    same = expired = corrected = typed = 0
    landed = catalogue.read(home.lake, site_name)
    for versions in crawls_in(landed):
        crawl = versions[0].manifest
        if not (latest := standing(versions)) or not crawl.files("replies"):
            continue
        if since and crawl.observed_to.date() < since:
            continue
        try:
            if not replies.are_kept(home.lake, crawl):
                expired += 1
            elif crawl.is_by_spider or _has_typed_offers(home, crawl):
                typed += 1
            elif batch_id := _correct(home, site, versions, latest.manifest, landed):
                corrected += 1
                yield batch_id
                landed = catalogue.read(home.lake, site_name)
            else:
                same += 1
        except FileNotFoundError:
            if replies.are_kept(home.lake, crawl):
                raise
            expired += 1  # While they were being read.
    logger.info(
        "%s: crawls that now read otherwise: %d; the same: %d; past keep_replies_days: %d",
        *(site_name, corrected, same, expired),
    )
    if typed:
        made_by = "a flow's `offer` steps or your own spider"
        logger.info("%s: crawls left as they are, for %s: %d", site_name, made_by, typed)


def _has_typed_offers(home: Home, crawl: Manifest) -> bool:
    """These hang on a flow's variables and earlier pages, so no reader could make them again."""
    with duckdb.connect() as db:
        rows = batch_rows.scan_one(home.lake, db, crawl, "observations")
        return bool(rows.filter(f"extractor = '{EXTRACTOR}'").limit(1).fetchall())


def crawls_in(landed: list[Batch]) -> list[list[Batch]]:
    """Each crawl, followed by its replays."""
    versions = defaultdict(list)
    for batch in landed:
        if batch.manifest.kind == "crawl":
            versions[min([batch.id, *batch.manifest.supersedes])].append(batch)
    return list(versions.values())


def standing(versions: list[Batch]) -> Batch | None:
    """The latest reading of a crawl that has not been withdrawn."""
    return next((b for b in versions[::-1] if b.status in ("published", "held", "pending")), None)


def _read_together(
    home: Home, site: Site, crawl: Manifest, shop: Shop, writer: BatchWriter
) -> tuple[dict[str, Outcome], Learned]:
    """Write the observations of a crawl's replies, and return what each came to."""
    outcomes: dict[str, Outcome] = {}
    first = FirstReadings[str]()

    def read_stored(reply: Reply) -> Extraction:
        url, at, kind = reply["url"], reply["fetched_at"], reply["content_type"]
        found = read(reply["body"], url, content_type=kind, site=site, home=home, at=at, shop=shop)
        return only_product(found, url, url) if crawl.is_of_pages else found

    def read_again(outdated: set[str]) -> Iterator[tuple[Reply, list[Reading]]]:
        for reply in replies.rows(home.lake, crawl, "replies"):
            found = read_stored(reply) if reply["reply_id"] in outdated else None
            if found and may_replace(outcomes[reply["url"]], found.kind):
                outcomes[reply["url"]] = found.kind
                yield reply, found.readings

    for reply in replies.rows(home.lake, crawl, "replies"):
        shop.learn(found := read_stored(reply), is_stored=True)
        first.add(reply["reply_id"], found.findings)
        outcomes[reply["url"]] = found.kind
        for reading in found.readings:
            writer.observe(reading, reply["fetched_at"], reply["url"], reply["reply_id"])
    learned = shop.conclude(walked=templates.is_walk(crawl))
    if outdated := first.outdated(shop):
        writer.replace_observations(read_again(set(outdated)))
    return outcomes, learned


def _correct(
    home: Home, site: Site, versions: list[Batch], latest: Manifest, landed: list[Batch]
) -> str | None:
    lake, crawl = home.lake, versions[0].manifest
    writer = BatchWriter(lake, site, catalogue.next_batch_id(lake, versions[-1].id))
    shop = load_shop(lake, site.name, [batch for batch in landed if batch.id < crawl.batch_id])
    shop.recall_unstored(templates.load(lake, latest) or Learned())
    outcomes, learned = _read_together(home, site, crawl, shop, writer)

    with duckdb.connect() as db:
        old = batch_rows.scan_one(lake, db, latest, "observations")
        new = lake.scan(db, writer.flush("observations"), OBSERVATIONS)
        old, new = (rows.select(_COMPARED) for rows in (old, new))
        unchanged = not old.except_(new).union(new.except_(old)).limit(1).fetchall()
    if unchanged:
        writer.discard()
        templates.store(lake, latest.batch_id, learned)
        return None
    templates.store(lake, writer.batch_id, learned)

    for fetch in replies.rows(lake, crawl, "fetches"):
        url, at, outcome = map(fetch.pop, ("url", "fetched_at", "outcome"))
        del fetch["batch_id"]
        if outcome in ("product", "listing"):
            outcome = outcomes.get(url, outcome)
        writer.fetched(url, at, outcome, **fetch)
    writer.counts.update({name: crawl.counts.get(name, 0) for name in ("requests", "walks")})
    kept = ("pages_named", "lastmod_", batches.PAGE_SIZE)
    writer.counts.update({n: c for n, c in crawl.counts.items() if n.startswith(kept)})
    writer.counts.update(shop.counts)
    # A page that no longer gives an offer is unread, which is not the same as absent.
    all_read = set(outcomes.values()) <= {"product", "listing", "gone"}
    return writer.commit(
        **crawl.model_dump(include={"kind", "scope", "whole", "blocked", "url_rules_version"}),
        request_digest=crawl.request_digest,
        had_headers=crawl.had_headers,
        observed_from=crawl.observed_from,
        observed_to=crawl.observed_to,
        complete=crawl.complete and all_read,
        supersedes=[batch.id for batch in versions],
        notes=[f"a replay of {crawl.batch_id}", *crawl.notes],
    ).batch_id
