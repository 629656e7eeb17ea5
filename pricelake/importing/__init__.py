"""Price files -> raw batches.

formats.py makes a table of a file, and importer.py lands its rows. A new format is one more
function in formats.py.
"""

from pricelake.importing.importer import Imported, import_file

__all__ = ["Imported", "import_file"]
