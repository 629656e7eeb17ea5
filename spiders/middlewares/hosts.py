"""Stay on the site's own hosts, and reach a private address only where the user named its host."""

import asyncio
from collections import defaultdict
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from pricelake.core import domains, urls
from pricelake.spiders.exceptions import Forbidden
from pricelake.spiders.middlewares.base import Middleware, request_options
from pricelake.spiders.responses import hops

_FIX = "start from there, or list it under `hosts` in the site file"


class OffsiteMiddleware(Middleware):
    def process_request(self, request: Request) -> None:
        if request.url not in self.policy(request).hosts and not request.meta.get("is_robots_txt"):
            host = urls.host(request.url)
            if self._began_at_a_start_url(request):
                self.status.report.moved_to = request.url
            raise Forbidden(f"it leads to another host, {host}. If that is the shop's own, {_FIX}")

    def _began_at_a_start_url(self, request: Request) -> bool:
        if not (self.job and (before := hops(request))):
            return False
        first = urls.normalise(before[0].response.url)
        return first in map(urls.normalise, self.job.site.start_urls)


class PrivateAddressMiddleware(Middleware):
    @cached_property
    def _lookups(self) -> defaultdict[str | None, asyncio.Lock]:
        # Scrapy's resolver keeps an answer for the whole crawl. With one lookup of a name at a
        # time, the address that is checked here is the address that is connected to.
        return defaultdict(asyncio.Lock)

    @cached_property
    def _left_to_proxy(self) -> set[str]:
        """The names that this machine cannot resolve. Asking again may take long."""
        return set()

    async def process_request(self, request: Request) -> None:
        policy, host = self.policy(request), urls.host(request.url)
        must_be_public = host in policy.public_hosts
        if policy.may_be_private and host in policy.hosts.named and not must_be_public:
            return
        fix = "an administrator must take it out of `public_hosts`" if must_be_public else _FIX
        async with self._lookups[name := urlsplit(request.url).hostname or ""]:
            address = await self._address(name)
        if not (address or domains.is_public(name)):
            raise Forbidden(f"{host} is not a public name. To allow that, {fix}")
        if address and not address.is_global:
            raise Forbidden(f"{host} has the private address {address}. To allow that, {fix}")

    async def _address(self, name: str) -> IPv4Address | IPv6Address | None:
        """None if only the proxy can tell."""
        import twisted.internet.reactor  # At the top, it would install the wrong reactor.

        reactor: Any = twisted.internet.reactor
        try:
            if name not in self._left_to_proxy:
                return ip_address(await maybe_deferred_to_future(reactor.resolve(name)))
        except DNSLookupError:
            if not request_options(self.crawler).proxy:
                raise
            self._left_to_proxy.add(name)
        return None
