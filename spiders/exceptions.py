"""The ways in which a middleware turns a request down."""

from scrapy.exceptions import IgnoreRequest


class Forbidden(IgnoreRequest):
    """The request must not be sent. The message says why."""


class Disallowed(Forbidden):
    """By robots.txt."""


class Unsent(IgnoreRequest):
    """The crawl stopped, or spent its budget, before the request's turn came."""
