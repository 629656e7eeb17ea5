"""`render: true`: runs each page's scripts in Chromium, and hands on the page that they make.

Scrapy has already fetched the page, and fetches all that it asks for, so the conduct holds.
"""

import asyncio
from contextlib import suppress
from functools import cached_property
from typing import Self

from playwright import async_api as playwright
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy_playwright import handler  # type: ignore[import-untyped]
from scrapy_playwright.page import PageMethod  # type: ignore[import-untyped]

from pricelake.core import urls
from pricelake.spiders import responses
from pricelake.spiders.flows.session import redirected
from pricelake.spiders.logbook import shown
from pricelake.spiders.middlewares.rule import Disallowed, Forbidden, Rule, Unsent
from pricelake.spiders.settings import MAX_PAGE_BYTES, MAX_REDIRECTS

MAX_SUBREQUESTS = 100
SETTLE_SECONDS = 30
MAX_SCRIPT_BYTES = 64 << 20
_HTML = {"Content-Type": "text/html; charset=utf-8"}
_FETCHED = ("document", "script", "xhr", "fetch")
_NOT_PASSED_ON = ("cookie", "user-agent", "host", "content-length", "accept-encoding")


class Render(Rule):
    browser: handler.ScrapyPlaywrightDownloadHandler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        rule = super().from_crawler(crawler)
        # Not one of Scrapy's handlers: a page would hold the slot that its own requests need.
        rule.browser = handler.ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        crawler.signals.connect(rule.browser.close, signals.spider_closed)
        return rule

    @cached_property
    def scripts(self) -> dict[str, Response]:
        """Every page wants the same ones."""
        return {}

    async def process_response(self, request: Request, response: Response) -> Response:
        is_page = not (request.meta.get("is_robots") or request.meta.get("is_subrequest"))
        if is_page and response.status == 200 and isinstance(response, HtmlResponse):
            return await _Tab(self, request, response).rendered()
        return response


class _Tab:
    def __init__(self, rule: Render, request: Request, response: Response) -> None:
        self._rule, self._logbook = rule, rule.logbook
        self._request, self._response = request, response
        self._url = shown(response.url)
        self._seconds = SETTLE_SECONDS * (1 + rule.spider.pace.delay)
        self._page: playwright.Page | None = None
        self._is_loaded = self._is_cut = False
        self._leaves_for: str | None = None
        self._asked = 0

    async def rendered(self) -> Response:
        meta = {
            "playwright": True,
            "playwright_context_kwargs": {
                "service_workers": "block",
                "accept_downloads": False,
                "user_agent": self._rule.spider.crawler.settings["USER_AGENT"],
            },
            "playwright_page_init_callback": self._prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_page_methods": [PageMethod(self._settle)],
        }
        try:
            async with asyncio.timeout(self._seconds + SETTLE_SECONDS):
                made = await self._rule.browser.download_request(
                    Request(self._response.url, meta=meta)
                )
        except TimeoutError:
            raise ValueError("the page's scripts did not let the browser answer") from None
        finally:
            if self._page:
                await self._page.close()
        if self._is_cut:
            raise Unsent
        if self._leaves_for:
            return self._response.replace(status=302, headers={"Location": self._leaves_for})
        if len(body := made.text.encode()) > MAX_PAGE_BYTES:
            raise ValueError(f"the rendered page is larger than {MAX_PAGE_BYTES >> 20} MiB")
        return self._response.replace(body=body, headers=_HTML, encoding="utf-8")

    async def _prepare(self, page: playwright.Page, _request: Request) -> None:
        self._page = page
        await page.route("**", self._answer)
        await page.route_web_socket("**", self._refuse_socket)
        # Scripts read tokens from cookies. The jar that is sent is Scrapy's.
        await page.context.clear_cookies()
        sent = (self._request.headers.get("Cookie") or b"").decode("latin-1").split("; ")
        for name, _, value in (cookie.partition("=") for cookie in sent if cookie):
            site = urls.absolute("/", self._response.url)
            with suppress(playwright.Error):
                await page.context.add_cookies([{"name": name, "value": value, "url": site}])

    async def _settle(self, page: playwright.Page) -> None:
        try:
            await page.wait_for_load_state("networkidle", timeout=self._seconds * 1000)
        except playwright.TimeoutError:
            self._logbook.gap(f"{self._url} was still loading after {self._seconds:g} s")

    async def _refuse_socket(self, socket: playwright.WebSocketRoute) -> None:
        self._logbook.note("a page's WebSocket was refused")
        await socket.close()

    async def _answer(self, route: playwright.Route) -> None:
        asked = route.request
        with suppress(playwright.Error):  # The tab may have closed since.
            if not asked.is_navigation_request() or asked.frame.parent_frame:
                response = await self._subrequest(asked)
            elif self._is_loaded:
                self._leaves_for, response = asked.url, Response(asked.url, headers=_HTML)
            else:
                self._is_loaded, response = True, self._response
            if response is None:
                await route.abort()
                return
            headers = {
                name.decode("latin-1"): b"\n".join(values).decode("latin-1")
                for name, values in response.headers.items()
                if name.lower() not in (b"content-length", b"content-encoding")
            }
            await route.fulfill(status=response.status, headers=headers, body=response.body)

    async def _subrequest(self, asked: playwright.Request) -> Response | None:
        scripts = self._rule.scripts
        if asked.resource_type not in _FETCHED or asked.url in scripts:
            return scripts.get(asked.url)
        self._asked += 1
        if self._asked > MAX_SUBREQUESTS:
            if self._asked == MAX_SUBREQUESTS + 1:
                self._logbook.gap(f"{self._url} wants more than {MAX_SUBREQUESTS} requests")
            return None
        request = Request(
            asked.url,
            method=asked.method,
            body=asked.post_data_buffer,
            headers={k: v for k, v in asked.headers.items() if k not in _NOT_PASSED_ON},
            meta={"is_subrequest": True, "referrer": self._url},
        )
        response = await self._fetch(request)
        is_script = response and response.status == 200 and asked.resource_type == "script"
        if response and is_script and sum(len(s.body) for s in scripts.values()) < MAX_SCRIPT_BYTES:
            scripts[asked.url] = response
        return response

    async def _fetch(self, request: Request) -> Response | None:
        for _ in range(MAX_REDIRECTS + 1):
            try:
                response = await self._rule.spider.crawler.engine.download_async(request)
            except Unsent:
                self._is_cut = True
                return None
            except Exception as error:
                self._missed(request, error)
                return None
            is_failed = response.status >= 500 or response.status in (403, 429)
            self._logbook.fetched(request, response, "failed" if is_failed else "other")
            if is_failed:
                self._logbook.gap(f"{shown(request.url)}: HTTP {response.status}")
            if not (target := responses.redirect_target(response)):
                return response
            request = redirected(request, response, target)
        self._logbook.gap(f"{shown(request.url)}: more than {MAX_REDIRECTS} redirects")
        return None

    def _missed(self, request: Request, error: Exception) -> None:
        why, is_forbidden = responses.cause(error), isinstance(error, Forbidden)
        self._logbook.fetched(request, None, "forbidden" if is_forbidden else "failed", why)
        if is_forbidden and not isinstance(error, Disallowed):
            self._logbook.note(f"a page's own request was not sent: {why}")
        else:
            self._logbook.gap(f"{shown(request.url)}: {why}")
