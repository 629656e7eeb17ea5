"""Flows: a site's own path through forms, logins and scripts. See docs/reference/flows.md."""
