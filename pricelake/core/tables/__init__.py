"""Tables of offers, as price files and Merchant feeds hold them.

headers.py says which column is which field, amounts.py and dates.py read cells, and rows.py makes
readings. Both `import` and the crawler read tables, so they are read here.
"""
