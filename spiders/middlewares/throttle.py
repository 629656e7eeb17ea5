"""Keep the site's pace and budget. Every request passes here last, robots.txt and retries too."""

import asyncio
import random
from functools import cached_property

from scrapy import Request
from scrapy.http import Response

from pricelake.config.sites import shop_of
from pricelake.core import urls
from pricelake.spiders.exceptions import Unsent
from pricelake.spiders.middlewares.base import Middleware
from pricelake.spiders.middlewares.host_pace import HostPace


class ThrottleMiddleware(Middleware):
    async def process_request(self, request: Request) -> None:
        pace = self.policy(request).pace
        while self.may_send(request):
            if (wait := pace.wait_left()) > pace.delay:  # The shop has asked for a pause.
                self._take(request, wait, extend=True)
            elif wait <= 0:
                wait = self._take(request, pace.delay)
            if wait <= 0:
                pace.mark()
                self.status.report.requests += 1
                return
            # By chance, so that of two crawls of a host neither always comes first.
            await asyncio.sleep(min(wait, 1) * random.uniform(1, 1.02))
        raise Unsent

    def process_response(self, request: Request, response: Response) -> Response:
        # A request may be slow to arrive, as on a new connection. Counting the delay from its
        # reply too keeps the next one from arriving close behind it.
        if "answered_at" not in request.meta:
            (pace := self.policy(request).pace).mark()
            if pace.delay:
                self._take(request, pace.delay, extend=True)
        return response

    @cached_property
    def _hosts(self) -> HostPace:
        return HostPace(self.job.home)

    def _take(self, request: Request, seconds: float, *, extend: bool = False) -> float:
        """Other site files may name the same host, and the shop's other stores any host."""
        if not self.job:
            return 0
        host, take = urls.site_of(request.url), self._hosts.take
        if not (shop := shop_of(self.job.site)):
            return take(host, seconds, extend=extend)
        stores = f"stores of {shop}"
        if extend:
            return max(take(one, seconds, extend=True) for one in (stores, host))
        # It looks first, so as not to spend the stores' turn on a host that is held.
        return take(host, 0) or take(stores, seconds) or take(host, seconds)
