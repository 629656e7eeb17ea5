"""Reach a private or loopback address only where the user named that host."""

import asyncio
from functools import cached_property
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.utils.defer import maybe_deferred_to_future

from pricelake.core import urls
from pricelake.spiders.middlewares.rule import Forbidden, Rule


class PublicAddresses(Rule):
    @cached_property
    def _one_lookup(self) -> asyncio.Lock:
        # Scrapy's resolver keeps an answer for the whole crawl. With one lookup at a time, the
        # address that is checked here is the address that is connected to.
        return asyncio.Lock()

    async def process_request(self, request: Request) -> None:
        import twisted.internet.reactor  # At the top, it would install the wrong reactor.

        if (host := urls.host(request.url)) in self.spider.links.named_hosts:
            return
        reactor: Any = twisted.internet.reactor
        async with self._one_lookup:
            lookup = reactor.resolve(urlsplit(request.url).hostname)
            address = ip_address(await maybe_deferred_to_future(lookup))
        if not address.is_global:
            raise Forbidden(
                f"{host} has the private address {address}. To allow that, start from there, "
                "or list it under `hosts` in the site file"
            )
