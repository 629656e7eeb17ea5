"""A site's history: every page that its published crawls have met, kept in the lake."""
