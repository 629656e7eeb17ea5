"""All that is stored, in a folder or on S3: batches, packs, decisions, leases and retention."""
