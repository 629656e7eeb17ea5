"""From a shop's reply to its offers, with no network."""

from spiders.extraction.reply import read_reply
from spiders.extraction.result import Evidence, Extraction

__all__ = ["Evidence", "Extraction", "read_reply"]
