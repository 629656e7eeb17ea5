"""Search: a request is read against the vocabulary, scored on the postings, and narrowed."""
