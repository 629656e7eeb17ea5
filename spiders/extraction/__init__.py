"""From a shop's reply to its offers, with no network."""

from pricelake.spiders.extraction.reply import read_reply
from pricelake.spiders.extraction.result import Evidence, Extraction

__all__ = ["Evidence", "Extraction", "read_reply"]
