"""The settings of a user's spider: its own and its site's, as far as our conduct lets them."""

from collections.abc import Callable, Mapping
from typing import Any

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from scrapy.utils.python import global_object_name

from pricelake.spiders.settings import SITEMAP_MAXSIZE

SITE_PRIORITY, OUR_PRIORITY = 50, 100
"""Both are above Scrapy's highest."""
MIDDLEWARE_PLACES = 110, 890
"""A user's downloader middlewares come after those that guard hosts and robots.txt."""

_DEFAULTS: dict[str, Any] = {
    # Scrapy's own, which an existing spider counts on.
    "COOKIES_ENABLED": True,
    "HTTPERROR_ALLOW_ALL": False,
    "FEED_EXPORT_FIELDS": None,
    "ITEM_PIPELINES": {},
    "DOWNLOAD_MAXSIZE": SITEMAP_MAXSIZE,
    "MASK_REPLIES": False,  # Its links may need a secret. Replies are masked when they are stored.
}
_LOCKED = (
    *("USER_AGENT", "DOWNLOADER", "DOWNLOAD_HANDLERS", "DOWNLOAD_HANDLERS_BASE"),
    *("DOWNLOAD_VERIFY_CERTIFICATES", "DOWNLOADER_CLIENTCONTEXTFACTORY", "HTTPPROXY_ENABLED"),
    *("DNS_RESOLVER", "TWISTED_DNS_RESOLVER", "DNSCACHE_ENABLED", "DNSCACHE_SIZE"),
    *("TWISTED_REACTOR", "TWISTED_REACTOR_ENABLED", "ASYNCIO_EVENT_LOOP"),
    *("TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED", "LOG_FILE", "ROBOTSTXT_OBEY"),
    # These would hold requests back after the throttle, and then let them go together.
    *("AUTOTHROTTLE_ENABLED", "DOWNLOAD_SLOTS"),
    # With these, old pages would pass for today's, or skipped ones for gone.
    *("HTTPCACHE_ENABLED", "JOBDIR"),
)
_AT_MOST = "CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"
_AS_IN_SCRAPY = {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": 40,  # For `allowed_domains`.
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": 580,
}
_THROTTLE = "pricelake.spiders.middlewares.throttle.ThrottleMiddleware"
_CONDUCT = {"pricelake.spiders.own.middlewares.ConductMiddleware": 895}
_LINKS = {"pricelake.spiders.own.middlewares.LinksMiddleware": 1}


class Conduct:
    """It is made before the user's code has seen the settings, and enforced after."""

    def __init__(self, settings: BaseSettings) -> None:
        settings.setdict(_DEFAULTS, "project")
        settings.set("ROBOTSTXT_OBEY", True, "project")
        settings.set("DOWNLOADER", "pricelake.spiders.own.downloader.ReportingDownloader")
        settings.set("LOG_LEVEL", "WARNING", "cmdline")
        kept = *_LOCKED, *_AT_MOST, "DOWNLOADER_MIDDLEWARES", "DEFAULT_REQUEST_HEADERS"
        self._ours = {name: _plain(settings[name]) for name in kept}
        self._settings = settings
        settings.set("DOWNLOADER_MIDDLEWARES", {}, "spider")

    def add(self, of_site: Mapping[str, Any]) -> None:
        """A site's mapping, such as ITEM_PIPELINES, adds to the spider's."""
        for name, value in of_site.items():
            if isinstance(value, dict) and isinstance(had := self._settings[name], Mapping):
                value = {**had, **value}
            self._settings.set(name, value, SITE_PRIORITY)

    def enforce(self, note: Callable[[str], object]) -> None:
        settings, ours = self._settings, self._ours
        if ignored := [name for name in _LOCKED if _plain(settings[name]) != ours[name]]:
            note(f"pricelake keeps its own {', '.join(ignored)}, so the spider's had no effect")
        headers = settings.getdict("DEFAULT_REQUEST_HEADERS")
        final = {
            **{name: ours[name] for name in _LOCKED},
            **{name: min(settings.getint(name) or ours[name], ours[name]) for name in _AT_MOST},
            "DEFAULT_REQUEST_HEADERS": ours["DEFAULT_REQUEST_HEADERS"] | headers,
            "DOWNLOADER_MIDDLEWARES": self._middlewares(),
            "SPIDER_MIDDLEWARES": settings.getdict("SPIDER_MIDDLEWARES") | _LINKS,
        }
        for name, value in final.items():
            settings.delete(name, OUR_PRIORITY)
            settings.set(name, value, OUR_PRIORITY)

    def _middlewares(self) -> dict[str, int | None]:
        """Ours stay, and so do the places of Scrapy's that they replace."""
        ours = {
            name: place
            for name, place in self._ours["DOWNLOADER_MIDDLEWARES"].items()
            if name not in _AS_IN_SCRAPY
        } | _CONDUCT
        first, last = MIDDLEWARE_PLACES
        given = self._settings.getdict("DOWNLOADER_MIDDLEWARES").items()
        theirs: dict[Any, int | None] = {}
        for key, place in sorted(given, key=lambda one: one[1] or 0):
            kind = key if place is None else load_object(key)
            name = kind if isinstance(kind, str) else global_object_name(kind)
            if name not in ours:
                theirs[key] = None if place is None else min(max(place, first), last)
        # One of theirs may fetch a page by itself, which must wait for its turn too.
        if places := [place for place in theirs.values() if place is not None]:
            ours[_THROTTLE] = min(places) - 1
        return _AS_IN_SCRAPY | theirs | ours


def _plain(value: object) -> Any:
    return dict(value) if isinstance(value, Mapping) else value
