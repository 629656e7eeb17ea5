"""Stay on the site's own hosts."""

from scrapy import Request

from pricelake.core import urls
from pricelake.spiders.middlewares.rule import Forbidden, Rule


class OwnHosts(Rule):
    def process_request(self, request: Request) -> None:
        if not self.spider.links.on_site(request.url):
            raise Forbidden(
                f"it leads to another host, {urls.host(request.url)}. If that is the shop's own, "
                "start from there, or list it under `hosts` in the site file"
            )
