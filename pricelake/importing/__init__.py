"""Price files -> raw batches.

formats.py makes tables of a file, offer_tables.py finds the offers in them, and importer.py lands
those. table_writer.py reads them in chunks of Arrow columns: plain_cells.py settles most cells,
column_reader.py asks core.tables once for each other value, and only a row with an unreadable cell
is read whole.

A new format is one more function in formats.py, and a platform one more file in exports/.
"""
