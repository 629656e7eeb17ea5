"""The Superset dashboard. `dashboard` links to its files, so that the wheel holds them."""
