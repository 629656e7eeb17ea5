"""The crawler's conduct: one downloader middleware a rule. `settings` puts them in order."""
