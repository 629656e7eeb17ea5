"""Values and rules with no I/O: offers, money, quantities, barcodes, URLs, text, tables."""
