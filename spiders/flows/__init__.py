"""Flows: a site file's own path through forms, logins and scripts. See docs/flows.md."""
