"""Reads a reply with the reader of its shop or platform, or else the generic one."""

from pricelake.spiders.readers.dispatch import read
from pricelake.spiders.readers.reader import Reader
from pricelake.spiders.readers.registry import all_readers
from pricelake.spiders.readers.reply import Reply

__all__ = ["Reader", "Reply", "all_readers", "read"]
