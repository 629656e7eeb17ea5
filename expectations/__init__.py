"""Raw batches -> clean rows, quarantine and a verdict."""
