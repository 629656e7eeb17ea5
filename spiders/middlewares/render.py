"""`render: true`: runs each page's scripts in Chromium, and hands on the page that they make.

Scrapy has already fetched the page, and fetches all that it asks for, so the conduct holds.
"""

import asyncio
from contextlib import suppress

from playwright import async_api as playwright
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy_playwright import handler  # type: ignore[import-untyped]
from scrapy_playwright.page import PageMethod  # type: ignore[import-untyped]

from pricelake.core import urls
from pricelake.spiders.exceptions import Disallowed, Forbidden, Unsent
from pricelake.spiders.middlewares.base import Middleware, request_options
from pricelake.spiders.request_options import split_cookies
from pricelake.spiders.responses import logged_url, why_unanswered
from pricelake.spiders.settings import DOWNLOAD_MAXSIZE

MAX_SUBREQUESTS = 100
SETTLE_SECONDS = 30
MAX_SCRIPT_BYTES = 64 << 20
_HTML = {"Content-Type": "text/html; charset=utf-8"}
_FETCHED = ("document", "script", "xhr", "fetch")
_NOT_PASSED_ON = ("cookie", "user-agent", "host", "content-length", "accept-encoding")


class RenderMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Not one of Scrapy's handlers: a page would hold the slot that its own requests need.
        self.browser = handler.ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        crawler.signals.connect(self.browser.close, signals.spider_closed)
        self.options = request_options(crawler)
        self.scripts: dict[str, Response] = {}
        """Every page wants the same ones."""

    async def process_response(self, request: Request, response: Response) -> Response:
        is_page = not request.meta.get("is_subrequest")
        if is_page and response.status == 200 and isinstance(response, HtmlResponse):
            return await _Tab(self, request, response).rendered()
        return response


class _Tab:
    def __init__(self, render: RenderMiddleware, request: Request, response: Response) -> None:
        self._render, self._status = render, render.status
        self._request, self._response = request, response
        self._url = logged_url(response.url)
        self._seconds = SETTLE_SECONDS * (1 + render.policy(request).pace.delay)
        self._page: playwright.Page | None = None
        self._is_loaded = self._is_cut = False
        self._leaves_for: str | None = None
        self._asked = 0

    async def rendered(self) -> Response:
        url = self._response.url
        meta = {
            "playwright": True,
            "playwright_context_kwargs": {
                "service_workers": "block",
                "accept_downloads": False,
                "user_agent": self._render.crawler.settings["USER_AGENT"],
                "locale": self._render.options.language,
            },
            "playwright_page_init_callback": self._prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_page_methods": [PageMethod(self._settle)],
        }
        try:
            async with asyncio.timeout(self._seconds + SETTLE_SECONDS):
                made = await self._render.browser.download_request(Request(url, meta=meta))
        except TimeoutError:
            raise ValueError("the page's scripts did not let the browser answer") from None
        finally:
            if self._page:
                await self._page.close()
        if self._is_cut:
            raise Unsent
        if self._leaves_for:
            return self._response.replace(status=302, headers={"Location": self._leaves_for})
        if len(body := made.text.encode()) > DOWNLOAD_MAXSIZE:
            raise ValueError(f"the rendered page is larger than {DOWNLOAD_MAXSIZE >> 20} MiB")
        return self._response.replace(body=body, headers=_HTML, encoding="utf-8")

    async def _prepare(self, page: playwright.Page, _request: Request) -> None:
        self._page = page
        await page.route("**", self._answer)
        await page.route_web_socket("**", self._refuse_socket)
        # Scripts read tokens from cookies. The jar that is sent is Scrapy's.
        await page.context.clear_cookies()
        sent = split_cookies((self._request.headers.get("Cookie") or b"").decode("latin-1"))
        options = self._render.options
        stated = options.cookies if self._request.url in options.hosts else {}
        for name, value in {**sent, **stated}.items():
            site = urls.absolute("/", self._response.url)
            with suppress(playwright.Error):
                await page.context.add_cookies([{"name": name, "value": value, "url": site}])

    async def _settle(self, page: playwright.Page) -> None:
        try:
            await page.wait_for_load_state("networkidle", timeout=self._seconds * 1000)
        except playwright.TimeoutError:
            self._status.gap(f"{self._url} was still loading after {self._seconds:g} s")

    async def _refuse_socket(self, socket: playwright.WebSocketRoute) -> None:
        self._status.note("a page's WebSocket was refused")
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
        scripts = self._render.scripts
        if asked.resource_type not in _FETCHED or asked.url in scripts:
            return scripts.get(asked.url)
        self._asked += 1
        if self._asked > MAX_SUBREQUESTS:
            if self._asked == MAX_SUBREQUESTS + 1:
                self._status.gap(f"{self._url} wants more than {MAX_SUBREQUESTS} requests")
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
        status, url = self._status, logged_url(request.url)
        try:
            response = await self._render.crawler.engine.download_async(request)
        except Unsent:
            self._is_cut = True
            return None
        except Exception as error:
            status.fetched(request, None, *(unread := why_unanswered(error)))
            if isinstance(error, Forbidden) and not isinstance(error, Disallowed):
                status.note(f"a page's own request was not sent: {unread.detail}")
            else:
                status.gap(f"{url}: {unread.detail}")
            return None
        finally:
            status.redirected(request, "other")
        # A page may well do without what is missing or needs a login.
        unfollowed = response.meta.get("unfollowed")
        is_failed = unfollowed or response.status >= 500 or response.status in (403, 429)
        status.fetched(request, response, "failed" if is_failed else "other")
        if is_failed:
            status.gap(f"{url}: {unfollowed.detail if unfollowed else f'HTTP {response.status}'}")
        return None if unfollowed else response
