"""Correcting past crawls from their stored replies: by replay, or by what a user teaches.

As in `pipeline`, each step imports its stage when called.
"""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from pricelake.core.errors import PricelakeError, collecting
from pricelake.core.template import Lesson, TaughtField
from pricelake.lake.home import Home
from pricelake.pipeline import BatchHeld, accept, validate

if TYPE_CHECKING:
    from pricelake.spiders.teach import Taught


def replay(home: Home, site_names: Sequence[str] = (), since: date | None = None) -> None:
    """Correct past crawls from their stored replies: those of some sites, or of all."""
    from pricelake.config.site_files import stores_of
    from pricelake.lake import catalogue
    from pricelake.spiders.replay import replay

    crawls = [batch for batch in catalogue.read(home.lake) if batch.manifest.kind == "crawl"]
    crawled = sorted({batch.manifest.site for batch in crawls})
    # A shop's name stands for its stores, and for its crawls from before it had any.
    meant = ([s for s in (n, *stores_of(home, n)) if s in crawled] or [n] for n in site_names)
    site_names = [site for sites in meant for site in sites]
    if unknown := [name for name in site_names if name not in crawled]:
        raise PricelakeError(
            f"{unknown[0]} has no crawl to replay. These have: {', '.join(crawled) or 'none'}."
        )
    problems: list[PricelakeError] = []
    for name in site_names or crawled:
        with collecting(problems), home.lake.storage_errors():
            for batch_id in replay(home, name, since):
                problems += _validate_replay(home, batch_id)
    if problems:
        raise PricelakeError("\n\n".join(map(str, problems)))


def _validate_replay(home: Home, batch_id: str) -> list[BatchHeld]:
    """What a user accepted of a crawl is not asked again, unless its replay is held for more."""
    from pricelake.lake import catalogue

    try:
        validate(home, batch_id)
    except BatchHeld as held:
        batch = catalogue.find(home.lake, batch_id)
        before = catalogue.find(home.lake, batch.manifest.supersedes[-1])
        if before.decision != "accept" or len(batch.hold_reasons) > len(before.hold_reasons):
            return [held]
        accept(home, batch_id)
    return []


def teach(
    home: Home,
    site_name: str,
    url: str,
    *,
    price: str | None = None,
    list_price: str | None = None,
    name: str | None = None,
    sku: str | None = None,
    place: str | None = None,
) -> "Taught":
    """Learn where a page has these values, as a person typed them, and correct the site's history.

    It shows after the next build. If a value cannot be learned, it raises and changes nothing.
    `place` says where in a stored reply the price stands, as the web pages number its amounts.
    """
    from pricelake.config.site_files import load_site
    from pricelake.lake import lessons
    from pricelake.spiders.crawl import crawl_lease
    from pricelake.spiders.stored_pages import page_readings
    from pricelake.spiders.teach import make_lesson_at, make_lessons

    given: dict[TaughtField, str | None]
    given = {"price": price, "list_price": list_price, "name": name, "sku": sku}
    if not (typed := {field: text for field, text in given.items() if text is not None}):
        raise PricelakeError("Give a price, a list price, a name or a SKU to teach.")
    if place and list(typed) != ["price"]:
        raise PricelakeError("A place is that of a price. Give the price, and no other value.")
    site, lake = load_site(home, site_name), home.lake
    # A crawl that is under way would land with the old reading, after the correction.
    with lake.storage_errors(), crawl_lease(lake, site.name):
        before = page_readings(lake, site.name)
        if place:
            taught = make_lesson_at(home, site, url, typed["price"], place)
        else:
            taught = make_lessons(home, site, url, typed, list(before))
        lessons.record(lake, site.name, taught.lessons, taught.replaced)
        held = _correct_history(home, site.name)
        taught.compare(site, before, page_readings(lake, site.name), held)
    return taught


def lessons_of(home: Home, site_name: str) -> list[Lesson]:
    from pricelake.config.site_files import load_site
    from pricelake.lake import lessons

    return lessons.read(home.lake, load_site(home, site_name).name)


def forget(home: Home, site_name: str, url: str | None = None) -> list[Lesson]:
    """Forget a site's lessons, or those of one page, and read its history without them."""
    from pricelake.core import urls
    from pricelake.lake import lessons
    from pricelake.spiders.crawl import crawl_lease

    taught = lessons_of(home, site_name)
    if not (chosen := [one for one in taught if not url or one.url == urls.normalise(url)]):
        raise PricelakeError(f"{site_name} has no lesson{' of that URL' if url else ''} to forget.")
    with home.lake.storage_errors(), crawl_lease(home.lake, site_name):
        lessons.record(home.lake, site_name, [], chosen)
        _correct_history(home, site_name)
    return chosen


def _correct_history(home: Home, site_name: str) -> str | None:
    """Replay after a user's decision, and return why the last correction is held, if it is.

    The gate may not hold one for what the decision itself has changed.
    """
    from pricelake.expectations.gate import is_new_change
    from pricelake.lake import catalogue
    from pricelake.spiders.replay import replay

    held = None
    for batch_id in replay(home, site_name):
        held = None
        if not (problems := _validate_replay(home, batch_id)):
            continue
        landed = {batch.id: batch for batch in catalogue.read(home.lake, site_name)}
        earlier = [landed[one] for one in landed[batch_id].manifest.supersedes]
        reasons = landed[batch_id].hold_reasons
        if any(one.status == "published" for one in earlier) or all(
            is_new_change(reason, earlier[0].hold_reasons) for reason in reasons
        ):
            accept(home, batch_id)
        else:
            held = str(problems[0])
    return held
