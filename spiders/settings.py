"""Scrapy's settings, and the limits on one request."""

from importlib.metadata import version
from typing import Any

from pricelake.config.sites import Site
from pricelake.spiders.flows import browser

AGENT = "pricelake"
TIMEOUT_SECONDS = 60
MAX_PAGE_BYTES = 16 << 20
MAX_SITEMAP_BYTES = 50 << 20  # The sitemap protocol's own limit.
MAX_REDIRECTS = 10


def scrapy_settings(site: Site, contact: str | None) -> dict[str, Any]:
    headers = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
    return {
        "USER_AGENT": f"{AGENT}/{version('pricelake')}" + (f" (+{contact})" if contact else ""),
        # No Accept-Language, and no cookies: either can make a shop switch its currency, and a
        # session would let one link change the prices of every page read after it.
        "DEFAULT_REQUEST_HEADERS": headers,
        "COOKIES_ENABLED": False,
        "SCHEDULER": "pricelake.spiders.scheduler.FrontierScheduler",
        "CONCURRENT_REQUESTS": site.throttle.concurrency,
        "CONCURRENT_REQUESTS_PER_DOMAIN": site.throttle.concurrency,
        "DOWNLOAD_TIMEOUT": TIMEOUT_SECONDS,
        "DOWNLOAD_MAXSIZE": MAX_PAGE_BYTES,
        "DOWNLOAD_WARNSIZE": 0,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "s3")),
        # Requests pass these from first to last, and replies from last to first.
        "DOWNLOADER_MIDDLEWARES": {
            "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
            "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
            "pricelake.spiders.middlewares.hosts.OwnHosts": 50,
            "pricelake.spiders.middlewares.addresses.PublicAddresses": 60,
            "pricelake.spiders.middlewares.robots.Robots": 100,
            **({"pricelake.spiders.flows.rendering.Render": 500} if site.render else {}),
            "pricelake.spiders.middlewares.retries.Retries": 550,
            "pricelake.spiders.middlewares.throttle.Throttle": 950,
        },
        "PLAYWRIGHT_LAUNCH_OPTIONS": browser.launch_options() if site.render else {},
        "RETRY_ENABLED": False,
        # The spider follows redirects itself, to log each hop and to fetch no page twice.
        "REDIRECT_ENABLED": False,
        "METAREFRESH_ENABLED": False,
        "HTTPERROR_ALLOW_ALL": True,
        "HTTPPROXY_ENABLED": False,  # A proxy would resolve names behind the address check.
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "LOG_LEVEL": "ERROR",
    }
