"""The signals by which the parts of a crawl hear of each other."""

from scrapy.signalmanager import SignalManager
from twisted.python.failure import Failure

fetch_logged = object()
"""Sent with `fetch`, a row for the fetch log."""
page_visited = object()
"""Sent with `visit`, once for each page that the frontier asked for."""
page_read = object()
"""Sent with `url`, `at`, `reply` and `found`, for each reply whose offers a reader gives."""
pages_settled = object()
"""Sent with `doubtful`: for each product URL that was read again, whether its price is withheld."""
sitemap_found = object()
"""Sent with `href` and `referrer`, for each sitemap that a robots.txt names."""
request_ended = object()
"""For a user's spider. Sent with `request`, its copy for the log, `logged`, and its `ending`."""
link_followed = object()
"""For a user's spider. Sent with `response`, for each request that its callback yields."""


def send(signals: SignalManager, signal: object, **arguments: object) -> None:
    """Raise what a receiver raised. Scrapy alone would log it, and crawl on with a page lost."""
    for _, result in signals.send_catch_log(signal, dont_log=Exception, **arguments):
        if isinstance(result, Failure):
            result.raiseException()
