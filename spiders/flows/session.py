"""A flow's dealings with the shop and the batch: it fetches pages, reads them and logs both."""

from collections.abc import Awaitable, Callable, Sequence

from scrapy import Request
from scrapy.http import Response

from pricelake.config.sites import Site
from pricelake.core import urls
from pricelake.core.offer import Reading
from pricelake.lake.home import Home
from pricelake.lake.schema import Outcome
from pricelake.spiders import readers, responses
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.flows.faults import Disallowed, Missing, Unanswered, Walled
from pricelake.spiders.flows.page import Page
from pricelake.spiders.logbook import Logbook, header, shown
from pricelake.spiders.middlewares import rule
from pricelake.spiders.settings import MAX_REDIRECTS

Download = Callable[[Request], Awaitable[Response]]
MAX_SAMPLES = 100


def redirected(request: Request, response: Response, target: str) -> Request:
    """The next hop, as a browser would ask for it. Other headers stay with their own host."""
    meta = {"referrer": shown(request.url), "is_subrequest": request.meta.get("is_subrequest")}
    is_own = urls.host(target) == urls.host(request.url)
    hop = request.replace(url=target, meta=meta, headers=request.headers if is_own else {})
    hop.headers.pop("Cookie", None)
    if response.status in (307, 308):
        hop.headers["Content-Type"] = request.headers.getlist("Content-Type")
        return hop
    hop.headers.pop("Content-Type", None)
    return hop.replace(method="GET", body=b"")


class Session:
    def __init__(
        self, home: Home, site: Site, logbook: Logbook, hide: Callable[[str], str], get: Download
    ) -> None:
        self.home, self.site, self.logbook, self.hide = home, site, logbook, hide
        self._download = get
        # A page is logged once the flow moves on, because what it was depends on what was read.
        self._hops: list[tuple[Request, Response]] = []
        self._open: tuple[Request, Page] | None = None
        self._outcome: tuple[Outcome, str | None] = ("other", None)

    async def fetch(self, asked: Request) -> Page:
        """The page at the end of any redirects, whatever its status."""
        self.flush()
        request = asked.copy()
        while target := responses.redirect_target(response := await self._send(request)):
            self._hops.append((request, response))
            if len(self._hops) > MAX_REDIRECTS:
                raise Unanswered(f"more than {MAX_REDIRECTS} redirects", asked.url)
            request = redirected(request, response, target)
        self._open = request, (page := Page(asked, response))
        return page

    def check(self, page: Page) -> None:
        """Raise unless the page that was just fetched is one to go on from."""
        status = page.response.status
        answer = f"HTTP {status}"
        if status in (404, 410):
            self._outcome = "gone", answer
            raise Missing(answer, page.url)
        if status == 429 or (status >= 300 and responses.is_wall(page.response)):
            self._outcome = "blocked", answer
            raise Walled(f"a bot wall or a refusal, {answer}", page.url)
        if status >= 300:
            self._outcome = "failed", answer
            raise Unanswered(answer, page.url)
        if self.found(page).kind == "blocked":
            self._outcome = "blocked", "a challenge page"
            raise Walled("a challenge page", page.url)

    def found(self, page: Page) -> Extraction:
        """What the readers make of a page. They see it as it is stored, and so does a replay."""
        if page.found is None:
            reply = self._stored(page)
            kind = header(reply, "Content-Type")
            page.found = readers.read(
                reply.body, reply.url, content_type=kind, site=self.site, home=self.home
            )
        return page.found

    def read(self, page: Page) -> Extraction:
        found = self.found(page)
        for note in found.notes:
            self.logbook.note(note)
        if found.cut_short:
            self.logbook.gap(f"{shown(page.url)}: {found.cut_short}")
        onward = " ".join(filter(None, (urls.normalise(url, page.url) for url in found.next_urls)))
        self.keep(page, found.readings, found.kind, onward or None)
        return found

    def keep(
        self, page: Page, readings: Sequence[Reading], kind: Outcome, detail: str | None = None
    ) -> None:
        if self._open and self._open[1] is page:
            self._outcome = kind, detail
        if readings:
            reply = page.response.replace(url=self._address(page))
            reply = reply if page.reply_id else self._stored(page)
            page.reply_id = self.logbook.observe(reply, readings, page.reply_id)
            samples = self.logbook.report.samples
            samples += [one.offer for one in readings if not one.fault][
                : MAX_SAMPLES - len(samples)
            ]

    def flush(self) -> None:
        (outcome, detail), end = self._outcome, None
        if self._open:
            end = shown(self._open[1].url)
            if outcome == "gone" and self._open[1].asked.method != "GET":
                outcome = (
                    "other"  # What was posted is not found, which says nothing of the address.
                )
        # In the lake a redirect makes two addresses one, which a product and a login page are not.
        by_way: Outcome = "redirect" if outcome == "product" else "other"
        for hop in self._hops:
            self.logbook.fetched(*hop, "gone" if outcome == "gone" else by_way, end)
        if self._open:
            self.logbook.fetched(self._open[0], self._open[1].response, outcome, detail)
        self._hops, self._open, self._outcome = [], None, ("other", None)

    async def _send(self, request: Request) -> Response:
        try:
            return await self._download(request)
        except rule.Unsent:
            raise
        except Exception as error:
            why = responses.cause(error)
            outcome: Outcome = "forbidden" if isinstance(error, rule.Forbidden) else "failed"
            self.logbook.fetched(request, None, outcome, why)
            fault = Disallowed if isinstance(error, rule.Disallowed) else Unanswered
            raise fault(why, request.url) from None

    def _address(self, page: Page) -> str:
        return self.hide(shown(page.url))

    def _stored(self, page: Page) -> Response:
        """The page as the flow has edited it, without secrets."""
        media_type = (header(page.response, "Content-Type") or "text/html").partition(";")[0]
        return Response(
            self._address(page),
            body=self.hide(page.text).encode(errors="replace"),
            headers={"Content-Type": self.hide(f"{media_type}; charset=utf-8")},
        )
