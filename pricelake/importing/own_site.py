"""Which site is your own, by the setting `own_site`, and what it calls its items."""

import logging

import duckdb

from pricelake.config import yaml_file
from pricelake.config.settings import Settings
from pricelake.core.errors import PricelakeError
from pricelake.lake import batch_rows, catalogue, renames, shared_home, site_states
from pricelake.lake.home import Home

logger = logging.getLogger(__name__)


def check_free(home: Home, name: str) -> None:
    """Refuse to take the place of another site, as a mistyped name would."""
    own = renames.own_site(home)
    landed = catalogue.read(home.lake, own) if own and own != name else []
    if any(batch.status == "published" for batch in landed) and not site_states.removed(landed):
        raise PricelakeError(
            f"Your own site is {own}, and there can be only one. Import with --site {own}, or "
            f"change own_site in {home.path / 'settings.yaml'}."
        )


def claim(home: Home, name: str) -> None:
    if renames.own_site(home) == name:
        return
    yaml_file.edit(home.path / "settings.yaml", Settings, {"own_site": name})
    vars(home).pop("settings", None)
    logger.info("Set own_site to %s in %s", name, home.path / "settings.yaml")
    shared_home.remind_to_push(home)


def names(home: Home, site: str) -> dict[str, str]:
    """Each SKU's latest name. A SKU that stands in for a name is none."""
    published = [one for one in catalogue.read(home.lake, site) if one.status == "published"]
    with duckdb.connect() as db:
        rows = batch_rows.scan(home.lake, db, published, "observations")
        named = rows.filter("name <> sku AND fault IS NULL")
        latest = "sku, arg_max(name, (kind <> 'card', observed_at, batch_id))"
        return dict(named.aggregate(latest, "sku").fetchall())
