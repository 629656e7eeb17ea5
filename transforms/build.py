"""A build, whole or a step at a time: plan, transform, audit, publish."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import duckdb

from pricelake.core.errors import PricelakeError
from pricelake.lake import checksums, generations, installed, models
from pricelake.lake.generations import WAREHOUSE, Generation
from pricelake.lake.home import Home
from pricelake.lake.lease import Lease
from pricelake.transforms import ledger, matching, product_marts, site_parts
from pricelake.transforms.build_files import BuildFiles
from pricelake.transforms.dedupe import dedupe
from pricelake.transforms.normalise import normalise_urls
from pricelake.transforms.plan import Plan, make_plan, read_plan
from pricelake.transforms.warehouse import build_marts
from pricelake.transforms.workspace import Workspace, open_workspace

logger = logging.getLogger(__name__)


class Step(NamedTuple):
    run: Callable[[Workspace], None]
    parts: Callable[[BuildFiles], int] = lambda _: 1
    """How many there are, once the steps before it are done. They may run side by side."""


def _by_site(files: BuildFiles) -> int:
    return len(files.plan.site_parts)


STEPS = {
    "normalise_urls": Step(normalise_urls, _by_site),
    "dedupe": Step(dedupe, _by_site),
    "match": Step(matching.match),
    "tokenise": Step(matching.tokenise, matching.offer_parts),
    "find_candidates": Step(matching.find_candidates, matching.offer_parts),
    "deal_pairs": Step(matching.deal_pairs, matching.one_if_in_parts),
    "score_pairs": Step(matching.score_pairs, matching.pair_parts),
    "cluster": Step(matching.cluster, matching.one_if_in_parts),
    "touched_products": Step(product_marts.touched_products, product_marts.one_if_large),
    "product_marts": Step(product_marts.product_marts, product_marts.count_parts),
    "build_marts": Step(build_marts),
}


def build(home: Home, *, full: bool = False) -> None:
    with Lease(home.lake, "build") as lease:
        _build(home, full, lease)


def start(home: Home, *, full: bool = False) -> str | None:
    """Plan a build of every validated batch, and return its id; None if nothing would change."""
    with Lease(home.lake, "build") as lease:
        plan = _start(home, full, lease)
    return plan.build_id if plan else None


def parts(home: Home, build_id: str, step: str) -> int:
    with _unless_outdated(home, build_id):
        return STEPS[step].parts(BuildFiles(home.lake, read_plan(home.lake, build_id)))
    return 1


def run_step(home: Home, build_id: str, step: str, part: int | None = None) -> None:
    """Run one part of a step, or else all that is left of the build up to that step's end.

    Parts have a lease each, so that they run side by side and `publish` waits for them all.
    """
    if _is_outdated(home, build_id):
        return
    with _unless_outdated(home, build_id):
        files = BuildFiles(home.lake, read_plan(home.lake, build_id))
        for name in list(STEPS)[: list(STEPS).index(step) + 1] if part is None else [step]:
            parts = STEPS[name].parts(files)
            for one in range(parts) if part is None else [part]:
                if not files.is_done(name, one):
                    with Lease(home.lake, f"build/{name}-{one}") as lease:
                        files.refresh()
                        _run(home, files, name, (one, parts), lease)


def publish(home: Home, build_id: str) -> None:
    lake = home.lake
    with Lease(lake, "build") as lease:
        if _is_outdated(home, build_id):
            installed.install(home)
            return
        files = BuildFiles(lake, read_plan(lake, build_id))
        if ledger.has_changed(lake, files.plan):
            logger.info("Another build gave out ids between this one's steps; building again")
            _build(home, True, lease)
        elif not set(lake.keys("builds")).issuperset(file.key for file in files.own.values()):
            logger.info("Other builds have replaced what this one went on from; building again")
            _build(home, False, lease)
        else:
            _publish(home, files, lease)


def _build(home: Home, full: bool, lease: Lease) -> None:
    if not (plan := _start(home, full, lease)):
        return
    files = BuildFiles(home.lake, plan)
    try:
        for name, step in STEPS.items():
            for part in range(parts := step.parts(files)):
                _run(home, files, name, (part, parts), lease)
    except Exception:
        with suppress(OSError):  # On a full disk, each try would leave less room for the next.
            lease.confirm()  # If it has expired, that is the cause: the next holder cleared up.
            home.lake.delete_folder(f"builds/{plan.build_id}")
        raise
    _publish(home, files, lease)


def _start(home: Home, full: bool, lease: Lease) -> Plan | None:
    lake, published = home.lake, generations.current(home.lake)
    full = full or not published or not ledger.exists(lake)
    full = full or _is_damaged(home, "plan.")
    plan = make_plan(home, full=full)
    if mistake := plan.pricing.rules_mistake:
        logger.warning("%s", mistake)
    is_same = not full and published and published.inputs == plan.inputs
    if published and is_same and not _is_damaged(home, WAREHOUSE, "marts/", models.FAILURES):
        installed.install(home, check=True)
        logger.info("The warehouse is up to date")
        for mistake in models.failures(lake, published).values():
            logger.warning("%s", mistake)
        return None
    if is_same or (plan.base and _is_damaged(home, "")):
        plan.base = None
    site_parts.divide(plan)
    ledger.check(lake, plan)
    journals = dict.fromkeys([*plan.pricing.rates, *plan.pricing.exclusions])
    for key, why in checksums.faults(lake, journals).items():
        raise lake.damaged(key, why, "Restore it from a backup, or delete it and enter it again.")
    plan.last_ids = ledger.last_ids(lake, plan)
    lease.confirm()
    plan.save()
    logger.info("Build %s reads %d published batches", plan.build_id, len(plan.published))
    return plan


def _is_damaged(home: Home, *parts: str) -> bool:
    """Of the published build. It is derived, so a full build fixes it."""
    published = generations.current(home.lake)
    if fault := published and generations.fault(home.lake, published, *parts):
        logger.info("%s, so this build is a full one", fault)
    return bool(fault)


def _is_outdated(home: Home, build_id: str) -> bool:
    """A build that was planned no earlier has seen every batch that this one would."""
    published = generations.current(home.lake)
    if outdated := bool(published and published.build_id >= build_id):
        logger.info("The warehouse already holds all of build %s", build_id)
    return outdated


@contextmanager
def _unless_outdated(home: Home, build_id: str) -> Iterator[None]:
    """A later build that publishes meanwhile deletes this one's files, which is no failure."""
    try:
        yield
    except Exception:
        if not _is_outdated(home, build_id):
            raise


def _run(home: Home, files: BuildFiles, step: str, part: tuple[int, int], lease: Lease) -> None:
    if files.is_done(step, part[0]):
        return
    lease.confirm()
    try:
        with files.writing(step, part[0], lease), open_workspace(home, files) as work:
            work.part, work.parts = part
            STEPS[step].run(work)
    except (duckdb.IOException, duckdb.InvalidInputException) as error:
        raise PricelakeError(
            f"The build failed in {step}, so the last good warehouse stays: {error}"
        ) from error
    except duckdb.OutOfMemoryException as error:
        raise PricelakeError(
            f"The build ran out of memory or temporary disk in {step}, so the last good warehouse "
            f"stays. Raise `build_memory_gb` in settings.yaml. {str(error).splitlines()[0]}"
        ) from error


def _publish(home: Home, files: BuildFiles, lease: Lease) -> None:
    lake, plan = home.lake, files.plan
    lease.confirm()
    if not files.is_done("build_marts", 0):
        raise PricelakeError(f"Build {plan.build_id} has no audited warehouse. Build again.")
    ledger.append(lake, files, lease)
    generations.move_pointer(lake, Generation(plan.build_id, plan.inputs), files.digests(), lease)
    installed.install(home)
    logger.info("Published build %s to %s", plan.build_id, home.warehouse)
