"""Sends each request with the site's headers and cookies, through its proxy.

They are added here, to a copy that nothing else sees. So no redirect, retry, shard, flow or spider
can drop them, log them or take them to another host.
"""

import re

from scrapy import Request, exceptions
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler, TunnelError
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.error import ConnectError, SSLError

from pricelake.spiders.exceptions import ProxyDown, ProxyLoginRefused, ProxyRefused
from pricelake.spiders.middlewares.base import request_options
from pricelake.spiders.request_options import split_cookies
from pricelake.spiders.responses import header
from pricelake.spiders.settings import BOT_NAME
from pricelake.spiders.status import CrawlStatus

_UNREACHED = (
    exceptions.CannotResolveHostError,
    exceptions.DownloadConnectionRefusedError,
    ConnectError,
)


class DownloadHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._options, self._status = request_options(crawler), CrawlStatus.of(crawler)

    async def download_request(self, request: Request) -> Response:
        options, url = self._options, request.url
        is_own = url in options.hosts
        if url in options.tls_hosts:
            url = re.sub("^http:", "https:", url)
        sent = request.replace(url=url)
        if options.accept_language:
            sent.headers.setdefault("Accept-Language", options.accept_language)
        if is_own:
            self._add_headers(sent)
        response = await self._send(sent)
        request.meta["download_latency"] = sent.meta.get("download_latency")
        if is_own:
            self._tell_of_set_cookies(response)
        return response if url == request.url else response.replace(url=request.url)

    def _add_headers(self, sent: Request) -> None:
        sent.headers.update(self._options.headers)
        agent = (sent.headers.get("User-Agent") or b"").decode(errors="replace")
        if BOT_NAME not in agent and any(n.lower() == "user-agent" for n in self._options.headers):
            sent.headers["User-Agent"] = f"{agent} {self._crawler.settings['USER_AGENT']}"
        if cookies := self._options.cookies:
            stated = [f"{name}={value}".encode() for name, value in cookies.items()]
            others = [
                pair
                for pair in map(bytes.strip, b";".join(sent.headers.getlist("Cookie")).split(b";"))
                if pair and pair.partition(b"=")[0].decode("latin-1") not in cookies
            ]
            sent.headers["Cookie"] = b"; ".join([*stated, *others])

    def _tell_of_set_cookies(self, response: Response) -> None:
        for line in response.headers.getlist("Set-Cookie"):
            for name, value in split_cookies(line.decode(errors="replace").split(";")[0]).items():
                if self._options.cookies.get(name, value).strip('"') != value.strip('"'):
                    self._status.note(
                        f"the shop tried to change the cookie `{name}`, which was kept as the site "
                        "file has it. Check that the shop knows that value"
                    )

    async def _send(self, sent: Request) -> Response:
        if not (proxy := self._options.proxy) or sent.meta.get("dont_proxy"):
            return await super().download_request(sent)
        sent.meta["proxy"] = proxy.url
        sent.headers.update(proxy.headers)
        try:
            response = await super().download_request(sent)
        except SSLError:
            raise
        except _UNREACHED:  # No connection is made but to the proxy.
            raise ProxyDown(f"{proxy.name} cannot be reached. Check `proxy`") from None
        except exceptions.DownloadTimeoutError:
            raise exceptions.DownloadTimeoutError(f"no answer came through {proxy.name}") from None
        except TunnelError as error:
            status = re.search(r"'status': (\d+)", str(error))
            raise _refusal(proxy.name, int(status[1]) if status else None) from None
        # Without a tunnel, the proxy's own error page must not pass for the shop's.
        is_proxys = header(response, "X-Squid-Error") or "error=" in (
            header(response, "Proxy-Status") or ""
        )
        if response.status == 407 or (response.status >= 400 and is_proxys):
            raise _refusal(proxy.name, response.status)
        return response


def _refusal(proxy: str, status: int | None) -> Exception:
    if status == 407:
        return ProxyLoginRefused(
            f"{proxy} answered HTTP 407. Check the user name and password in `proxy`"
        )
    if status is None:
        return ProxyDown(f"{proxy} does not answer as an HTTP proxy. Check `proxy`")
    if status >= 500:
        return exceptions.DownloadFailedError(f"{proxy} could not reach it (HTTP {status})")
    return ProxyRefused(f"{proxy} refused to pass the request on (HTTP {status})")
