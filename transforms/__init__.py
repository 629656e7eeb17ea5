"""Clean batches -> the warehouse."""
