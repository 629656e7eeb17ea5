"""Scrapy's settings. `base.SiteSpider` adds those that come from a site file."""

import os
from importlib.metadata import version

BOT_NAME = "pricelake"
SPIDER_MODULES = [
    "pricelake.spiders.shop",
    "pricelake.spiders.flow",
    "pricelake.spiders.own.spider",
    "pricelake.spiders.probe",
    "pricelake.spiders.discovery.spider",
]

USER_AGENT = f"{BOT_NAME}/{version('pricelake')}"
# No Accept-Language or cookies but a site file's: either can make a shop switch its currency, and a
# session would let one link change the prices of every page read after it.
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",  # Those whose end is checked.
}
COOKIES_ENABLED = False

DOWNLOAD_TIMEOUT = 60
DOWNLOAD_MAXSIZE = 16 << 20
SITEMAP_MAXSIZE = 50 << 20  # The sitemap protocol's own limit.
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "pricelake.spiders.download_handler.DownloadHandler"),
    **dict.fromkeys(("data", "file", "ftp", "s3")),
}
MASK_REPLIES = True
REDIRECT_MAX_TIMES = 10

# Requests pass these from first to last, and replies from last to first.
DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "pricelake.spiders.middlewares.hosts.OffsiteMiddleware": 50,
    "pricelake.spiders.middlewares.hosts.PrivateAddressMiddleware": 60,
    "pricelake.spiders.middlewares.robots.RobotsTxtMiddleware": 100,
    "pricelake.spiders.middlewares.redirects.RedirectMiddleware": 200,
    "pricelake.spiders.middlewares.conditional_get.ConditionalGetMiddleware": 250,
    "pricelake.spiders.middlewares.masking.MaskingMiddleware": 260,
    "pricelake.spiders.middlewares.proxy_errors.ProxyErrorsMiddleware": 540,
    "pricelake.spiders.middlewares.retries.RetryMiddleware": 550,
    "pricelake.spiders.middlewares.compression.CompressionMiddleware": 590,
    "pricelake.spiders.middlewares.media.SkipMediaMiddleware": 930,
    # Before the throttle, which then has nothing to wait for.
    "pricelake.spiders.middlewares.resume.ResumeMiddleware": 940,
    "pricelake.spiders.middlewares.throttle.ThrottleMiddleware": 950,
}
# These import optional libraries, so they are added only for a site that needs them.
RENDER_MIDDLEWARE = {"pricelake.spiders.middlewares.render.RenderMiddleware": 500}
SHARD_MIDDLEWARE = {"pricelake.spiders.middlewares.shards.middleware.ShardMiddleware": 960}

ITEM_PIPELINES = {"pricelake.spiders.pipelines.BatchPipeline": 500}
CONCURRENT_ITEMS = 1  # Or Scrapy starts 100 tasks for each reply.
FEED_EXPORT_FIELDS = {"url": "url", "observed_at": "observed_at", "readings": "offers"}

HTTPERROR_ALLOW_ALL = True
HTTPPROXY_ENABLED = False  # The download handler uses the `proxy` keys, and no variable.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
LOG_LEVEL = "INFO"

# Scrapy's cookie middleware would otherwise download the public suffix list.
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
