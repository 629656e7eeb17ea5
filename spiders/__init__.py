"""The web and price files -> raw batches."""
