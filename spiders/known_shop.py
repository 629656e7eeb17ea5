"""What the lake knows of a shop's pages before they are read."""

from collections.abc import Sequence

from pricelake.lake import catalogue, lessons, templates
from pricelake.lake.batches import Batch
from pricelake.lake.storage import Lake
from pricelake.spiders.extraction.shop import Shop


def load_shop(lake: Lake, site: str, earlier: Sequence[Batch] | None = None) -> Shop:
    """Its lessons, and what was learned in the `earlier` batches: by default, in all."""
    shop = Shop(lessons.read(lake, site))
    for crawl in templates.recalled(catalogue.read(lake, site) if earlier is None else earlier):
        if learned := templates.load(lake, crawl):
            shop.remember(learned, walked=templates.is_walk(crawl))
    return shop
