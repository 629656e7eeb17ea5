"""What the marts need to know of prices: the user's rules, and pack sizes."""

import logging

import pyarrow as pa

from pricelake.core.quantities import pack_size
from pricelake.lake import exclusions, rates
from pricelake.transforms.own_catalogue import view_terms
from pricelake.transforms.workspace import Row, Workspace, texts

logger = logging.getLogger(__name__)

_PACKS = pa.schema(
    {"offer_id": pa.int64(), "text": pa.uint64(), "quantity": pa.float64(), "unit": pa.string()}
)
_OWN_CRAWLED = """
    SELECT coalesce(max(observed_to), '-infinity') FROM manifests
    WHERE site = getvariable('own_site') AND kind = 'crawl' AND status = 'published'
"""


def prepare_prices(work: Workspace) -> None:
    pricing = work.plan.pricing
    work.db.execute("SET VARIABLE base_currency = ?::VARCHAR", [pricing.base_currency])
    work.db.execute("SET VARIABLE rate_days = ?::INTEGER", [pricing.rate_days])
    work.db.execute(f"SET VARIABLE own_crawled = ({_OWN_CRAWLED})")
    view_terms(work)
    work.view("rates", pricing.rates, rates.SCHEMA)
    work.view("exclusions", pricing.exclusions, exclusions.SCHEMA)
    work.view_rows("category_renames", pricing.categories.items(), texts("theirs", "ours"))


def read_packs(work: Workspace) -> None:
    """See, as `new_packs`, the pack sizes in the names that the base build has not read."""
    work.load_base("named_packs", schema=_PACKS)
    work.run("sql/prices/unread_packs")
    work.map_rows("new_packs", "FROM unread_packs", _named_pack, _PACKS)


def report_gaps(work: Workspace) -> None:
    """Say what keeps the built marts from comparing all that they could."""
    for gap in work.db.sql("FROM missing_rates").to_arrow_table().to_pylist():
        logger.warning(rates.describe_gap(gap))
    own_site = work.plan.pricing.own_site
    if own_site and all(batch.manifest.site != own_site for batch in work.plan.published):
        logger.warning("own_site is %r, but no site of that name has published data", own_site)


def _named_pack(
    offer_id: int, text: int, name: str | None, variant: str | None, currency: str | None
) -> Row:
    quantity, unit = pack_size(name, variant, currency)
    return offer_id, text, float(quantity or 0), unit
