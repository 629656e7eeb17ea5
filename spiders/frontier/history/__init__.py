"""A site's lasting frontier: every page that its published crawls have met, kept in the lake."""
