"""Reads the warehouse, and searches it: a query is matched, ranked, and then filtered."""
