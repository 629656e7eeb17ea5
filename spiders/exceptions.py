"""The ways in which a middleware or a proxy turns a request down."""

from scrapy.exceptions import DownloadFailedError, IgnoreRequest


class Forbidden(IgnoreRequest):
    """The request must not be sent. The message says why."""


class Disallowed(Forbidden):
    """By robots.txt."""


class Unsent(IgnoreRequest):
    """The crawl stopped, or spent its budget, before the request's turn came."""


class ProxyDown(DownloadFailedError):
    """The proxy cannot be reached. If that lasts, the crawl fails."""


class ProxyRefused(Exception):
    """The proxy would not pass a request on, which says nothing of the shop."""


class ProxyLoginRefused(ProxyRefused):
    """Nor will it pass any other, so the crawl fails."""
