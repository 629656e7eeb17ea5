"""Keep the site's pace and budget. Every request passes here last, robots.txt and retries too."""

import asyncio

from scrapy import Request
from scrapy.http import Response

from pricelake.spiders.exceptions import Unsent
from pricelake.spiders.middlewares.base import Middleware


class ThrottleMiddleware(Middleware):
    async def process_request(self, request: Request) -> None:
        pace = self.policy(request).pace
        while self.may_send(request):
            if (wait := pace.wait_left()) <= 0:
                pace.mark()
                self.status.report.requests += 1
                return
            await asyncio.sleep(min(wait, 1))
        raise Unsent

    def process_response(self, request: Request, response: Response) -> Response:
        # A request may be slow to arrive, as on a new connection. Counting the delay from its
        # reply too keeps the next one from arriving close behind it.
        if "answered_at" not in request.meta:
            self.policy(request).pace.mark()
        return response
