"""Keep the site's pace and budget. Every request passes here last, robots.txt and retries too."""

import asyncio
import time

from scrapy import Request
from scrapy.http import Response

from pricelake.spiders.middlewares.rule import Rule, Unsent


class Pace:
    """When the site may next be sent a request. All of its hosts share one pace."""

    def __init__(self, delay: float) -> None:
        self.delay = delay
        self._busy_at = self._paused_until = float("-inf")

    def mark(self) -> None:
        self._busy_at = time.monotonic()

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def wait_left(self) -> float:
        return max(self._busy_at + self.delay, self._paused_until) - time.monotonic()


class Throttle(Rule):
    async def process_request(self, request: Request) -> None:
        while not (self.logbook.stopped or self.spider.itinerary.spent):
            if (wait := self.spider.pace.wait_left()) <= 0:
                self.spider.pace.mark()
                self.logbook.report.requests += 1
                return
            await asyncio.sleep(min(wait, 1))
        raise Unsent

    def process_response(self, request: Request, response: Response) -> Response:
        # A request may be slow to arrive, as on a new connection. Counting the delay from its
        # reply too keeps the next one from arriving close behind it.
        if "answered_at" not in request.meta:
            self.spider.pace.mark()
        return response
