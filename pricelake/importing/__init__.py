"""Price files -> raw batches.

formats.py makes tables of a file, offer_tables.py finds the offers in them, and importer.py lands
those. A new format is one more function in formats.py, and a platform one more file in exports/.
"""
