"""Try again after a transient fault, and never sooner than Retry-After allows."""

import asyncio
from datetime import UTC, datetime

from scrapy import Request, exceptions
from scrapy.http import Response

from pricelake.spiders.exceptions import ProxyDown, ProxyLoginRefused
from pricelake.spiders.middlewares.base import Middleware
from pricelake.spiders.responses import cause, header, http_date, is_cut_off, is_wall, logged_url

RETRIES = 2
MAX_WAIT_SECONDS = 120
_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504, 522, 524}
TRANSIENT_ERRORS = (
    exceptions.CannotResolveHostError,
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadFailedError,
    exceptions.DownloadTimeoutError,
    exceptions.ResponseDataLossError,
)


def seconds_asked(retry_after: str | None, date: str | None = None) -> float | None:
    """A date counts from the reply's own Date, since the shop's clock may differ from ours."""
    if retry_after and retry_after.strip().isdecimal():
        return float(retry_after)
    if until := http_date(retry_after):
        return max(0, (until - (http_date(date) or datetime.now(UTC))).total_seconds())
    return None


class RetryMiddleware(Middleware):
    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status < 300 and is_cut_off(response):
            loss = exceptions.ResponseDataLossError()
            if again := await self._again(request, response, cause(loss)):
                return again
            raise loss
        if response.status < 300:
            return response
        policy, tries = self.policy(request), request.meta.get("tries", 1)
        wait = seconds_asked(header(response, "Retry-After"), header(response, "Date"))
        answer = f"{logged_url(request.url)} answered HTTP {response.status}"
        if wait and wait > MAX_WAIT_SECONDS:
            policy.status.block(f"{answer} with a Retry-After of {wait:.0f} s. Crawl again later")
        elif response.status == 429 and tries > RETRIES:
            policy.status.block(f"{answer} {tries} times. Raise throttle.delay in the site file")
        elif wait or response.status == 429:
            policy.pace.pause(wait or 2**tries)
        if response.status not in _TRANSIENT_STATUSES or is_wall(response):
            return response
        return await self._again(request, response, f"HTTP {response.status}") or response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        is_down = isinstance(exception, ProxyDown) and request.meta.get("tries", 1) > RETRIES
        if is_down or isinstance(exception, ProxyLoginRefused):
            self.status.fail(f"{logged_url(request.url)}: {cause(exception)}")
        if isinstance(exception, TRANSIENT_ERRORS):
            return await self._again(request, None, cause(exception))
        return None

    async def _again(self, request: Request, response: Response | None, why: str) -> Request | None:
        tries = request.meta.get("tries", 1)
        if tries > RETRIES or request.meta.get("dont_retry") or not self.may_send(request):
            return None
        status = self.policy(request).status
        status.fetched(request, response, "failed", f"{why}; to be tried again")
        await asyncio.sleep(tries / 2)
        return request.replace(meta=request.meta | {"tries": tries + 1}, dont_filter=True)
