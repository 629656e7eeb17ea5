"""A listing's cards and its next page, with no selectors."""

from pricelake.spiders.extraction.listing.next_page import next_page
from pricelake.spiders.extraction.listing.readings import read_listing

__all__ = ["next_page", "read_listing"]
