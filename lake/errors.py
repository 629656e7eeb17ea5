"""The one exception that is meant for people."""


class PricelakeError(Exception):
    """Says what was wrong, where, and what to do. The CLI prints it without a traceback."""
