"""Follow redirects as a browser would, and keep each hop for the fetch log."""

from scrapy import Request
from scrapy.http import Response

from pricelake.core import urls
from pricelake.spiders.responses import Hop, Unread, logged_url
from pricelake.spiders.settings import REDIRECT_MAX_TIMES

_OF_ONE_HOP = ("tries", "afresh", "answered_at", "extraction", "download_slot")


class RedirectMiddleware:
    def process_request(self, request: Request) -> None:
        # Every later hop shares the list, so the first request learns of them even if one fails.
        request.meta.setdefault("hops", [])

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if _is_for_the_spider(request, response.status) or not (target := _target(response)):
            return response
        hops, may_redirect = request.meta["hops"], request.meta.get("may_redirect")
        if len(hops) >= request.meta.get("redirect_max_times", REDIRECT_MAX_TIMES):
            request.meta["unfollowed"] = Unread("failed", f"more than {len(hops)} redirects")
        elif may_redirect and (objection := may_redirect(target)):
            request.meta["unfollowed"] = objection
        else:
            onward = _onward(request, response.status, target)
            hops.append(Hop(response.replace(body=b"", request=request), onward))
            return onward
        return response


def _is_for_the_spider(request: Request, status: int) -> bool:
    takes_all = request.meta.get("dont_redirect") or request.meta.get("handle_httpstatus_all")
    return bool(takes_all or status in request.meta.get("handle_httpstatus_list", ()))


def _target(response: Response) -> str | None:
    if response.status in (301, 302, 303, 307, 308) and (to := response.headers.get("Location")):
        return urls.absolute(to.decode(errors="replace"), response.url)
    return None


def _onward(request: Request, status: int, target: str) -> Request:
    """Headers and cookies stay with their own host."""
    meta = {key: value for key, value in request.meta.items() if key not in _OF_ONE_HOP}
    meta["referrer"] = logged_url(request.url)
    is_own = urls.host(target) == urls.host(request.url)
    headers = request.headers if is_own else {}
    hop = request.replace(url=target, meta=meta, headers=headers, cookies={}, dont_filter=True)
    hop.headers.pop("Cookie", None)
    if status in (307, 308):
        hop.headers["Content-Type"] = request.headers.getlist("Content-Type")
        return hop
    hop.headers.pop("Content-Type", None)
    return hop.replace(method="GET", body=b"")
