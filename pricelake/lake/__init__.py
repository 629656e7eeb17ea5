"""The lake: storage, batches, packs, users' decisions, leases and retention."""
