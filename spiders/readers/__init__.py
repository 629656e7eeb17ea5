"""Reads a reply with the reader of its shop or platform, or else the generic one.

A user's own reader imports Reader, Reply and Offer from here (docs/readers.md), so those stay.
"""

from lake.offer import Offer
from spiders.readers.dispatch import read
from spiders.readers.reader import Reader
from spiders.readers.registry import all_readers
from spiders.readers.reply import Reply

__all__ = ["Offer", "Reader", "Reply", "all_readers", "read"]
