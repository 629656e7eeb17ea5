"""The rules of pricing.yaml, checked against the rivals that the home and its lake know."""

from collections.abc import Iterable

from pricelake.config.pricing_rules import PricingRule, load_rules
from pricelake.config.site_files import site_files
from pricelake.core.errors import PricelakeError
from pricelake.lake import renames
from pricelake.lake.batches import Batch
from pricelake.lake.home import Home


def read(home: Home, landed: Iterable[Batch]) -> list[PricingRule]:
    """All of them or an error, since a SKU would otherwise fall to a rule not meant for it."""
    if not home.pricing_rules.exists():
        return []
    try:
        return load_rules(home.pricing_rules, rivals(home, landed))
    except PricelakeError as error:
        raise PricelakeError(f"{error}\nNo prices are suggested until this is fixed.") from error


def rivals(home: Home, landed: Iterable[Batch]) -> dict[str, str]:
    """Each name that a rival's site has had, and its present one. A shop's means its stores."""
    files = site_files(home)
    sites = sorted(
        {
            *files,
            *(path.stem for path in files.values()),
            *(batch.manifest.site for batch in landed),
        }
    )
    names, own = {site: site for site in sites} | renames.read(home.lake), renames.own_site(home)
    shop = {name: path.stem for name, path in files.items()}
    own = own and shop.get(own, own)
    return {name: now for name, now in names.items() if shop.get(now, now) != own}
