"""Trains the rankers of price, list price and stock: `python -m benchmarks.extraction_training`."""
