"""`pricelake push` and `pricelake pull`."""

import logging
from collections.abc import Callable
from functools import partial

from pricelake.config.home import LAKE_VARIABLE
from pricelake.config.site_files import read_site, site_files, site_or_default
from pricelake.core.errors import PricelakeError
from pricelake.expectations import suite_files
from pricelake.lake import catalogue, installed, models, pricing_rules, shared_home
from pricelake.lake.home import Home

logger = logging.getLogger(__name__)


def push(home: Home) -> list[str]:
    _require_sharing(home)
    if mistakes := _mistakes(home):
        raise PricelakeError("\n".join(["Nothing was pushed. Fix these first:", *mistakes]))
    return shared_home.push(home)


def pull(home: Home) -> list[str]:
    _require_sharing(home)
    installed.install(home)
    if home.warehouse.exists():
        logger.info("%s and %s hold the newest build", home.warehouse, home.marts)
    return shared_home.pull(home)


def _require_sharing(home: Home) -> None:
    if not home.shared_lake:
        raise PricelakeError(f"Name the shared lake in {LAKE_VARIABLE}, such as s3://bucket/lake.")


def _mistakes(home: Home) -> list[str]:
    from pricelake.spiders.flows.faults import Broken
    from pricelake.spiders.flows.functions import functions
    from pricelake.spiders.own import loader
    from pricelake.spiders.readers import all_readers

    checks: list[Callable[[], object]] = [
        lambda: home.settings,
        lambda: pricing_rules.read(home, catalogue.read(home.lake)),
        lambda: models.check(home),
        lambda: all_readers(home),
        lambda: functions(home, site_or_default(home, "any")),
        *(partial(read_site, path, name) for name, path in site_files(home).items()),
    ]
    found = [*suite_files.mistakes(home), *loader.mistakes(home)]
    for check in checks:
        try:
            check()
        except (PricelakeError, Broken) as mistake:
            found.append(str(mistake))
    return list(dict.fromkeys(found))
