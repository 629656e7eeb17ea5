"""Price files -> raw batches.

formats.py makes a table of a file, and importer.py lands its rows. A new format is one more
function in formats.py.
"""
