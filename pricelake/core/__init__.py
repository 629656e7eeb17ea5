"""Values and rules with no I/O: offers, money, quantities, barcodes, URLs and text."""
