"""Price lists and catalogues -> raw batches.

formats.py makes a table of a file, headers.py says which column is which field, amounts.py and
dates.py read cells, rows.py makes readings, and importer.py lands them. A new format is one more
function in formats.py. feeds.py parses Merchant feeds, for the crawler too.
"""

from spiders.price_files.importer import Imported, import_file

__all__ = ["Imported", "import_file"]
