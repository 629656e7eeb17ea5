"""What a site's requests carry and which way they go, with the values of any secrets."""

import logging
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from babel import Locale

from pricelake.config.home import HomeFolder
from pricelake.config.proxy import ProxyServer
from pricelake.config.requests import cookie_value, header_value, resolved
from pricelake.config.secrets import Secret
from pricelake.config.settings import Settings
from pricelake.config.sites import Site
from pricelake.spiders.request_digest import request_digest
from pricelake.spiders.secrets import SHORT
from pricelake.spiders.urls.hosts import OwnHosts

logger = logging.getLogger(__name__)

MIN_HIDDEN = 6
_VARIABLES = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy")


@dataclass(frozen=True)
class RequestOptions:
    proxy: ProxyServer | None = None
    language: str | None = None
    """The site's locale as HTTP and browsers write it, such as "de-DE"."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Mapping[str, str] = field(default_factory=dict, repr=False)
    hosts: OwnHosts = field(default_factory=OwnHosts)
    """Those that are sent the headers and cookies."""
    tls_hosts: OwnHosts = field(default_factory=OwnHosts)
    """Those that are asked only with TLS, as they are sent a secret."""
    hidden: Sequence[str] = field(default=(), repr=False)
    """The texts that nothing may keep or show."""
    digest: str = ""
    """It differs between crawls that a shop may answer differently."""

    @classmethod
    def of(cls, site: Site, home: HomeFolder) -> "RequestOptions":
        proxy = (
            ProxyServer.of(site.proxy, site.name) if site.proxy else default_proxy(home.settings)
        )
        headers = {
            name: resolved(value, header_value, f"The header `{name}` of {site.name}")
            for name, value in site.headers.items()
        }
        cookies = {
            name: resolved(value, cookie_value, f"The cookie `{name}` of {site.name}")
            for name, value in site.cookies.items()
        }
        secrets = [headers[name] for name, one in site.headers.items() if isinstance(one, Secret)]
        secrets += [cookies[name] for name, one in site.cookies.items() if isinstance(one, Secret)]
        for name in [name for name in headers if name.lower() == "cookie"]:
            cookies = (in_header := split_cookies(headers.pop(name))) | cookies
            secrets += in_header.values() if isinstance(site.headers[name], Secret) else ()
        hidden = _hidden([*secrets, proxy.credentials if proxy else ""], site.named_urls)
        plain = {host.removeprefix("www.") for host in site.plain_hosts}
        with_tls = [host for host in site.named_hosts if host.removeprefix("www.") not in plain]
        language = _language_tag(site.locale) if site.locale else None
        # Providers let the proxy's login choose the country.
        way = proxy and proxy.url + proxy.credentials
        return cls(
            proxy=proxy,
            language=language,
            headers=headers,
            cookies=cookies,
            hosts=OwnHosts.of(site),
            tls_hosts=OwnHosts(*with_tls if secrets else ()),
            hidden=hidden,
            digest=request_digest(home, secrets, way, language, headers, cookies),
        )

    @property
    def accept_language(self) -> str | None:
        base, _, region = (self.language or "").partition("-")
        return f"{self.language},{base};q=0.9" if region else self.language


def default_proxy(settings: Settings) -> ProxyServer | None:
    if not settings.proxy and (variable := next(filter(os.environ.get, _VARIABLES), None)):
        advice = "%s is not used. To crawl through it, write `proxy: {env: %s}` in settings.yaml"
        logger.info(advice, variable, variable)
    return ProxyServer.of(settings.proxy, "settings.yaml")


def split_cookies(header: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in header.split(";") if pair.strip())
    return {name.strip(): value.strip() for name, _, value in pairs}


def _language_tag(name: str) -> str:
    locale = Locale.parse(name)
    return "-".join(filter(None, (locale.language, locale.script, locale.territory)))


def _hidden(secrets: Sequence[str], named_urls: Collection[str]) -> list[str]:
    """Not what pages say by themselves, such as EUR or 1299: to mask that would change prices."""
    tokens = [last for one in secrets if len(last := one.rpartition(" ")[2]) >= SHORT]  # Bearer X
    return [
        text
        for text in dict.fromkeys([*secrets, *tokens])
        if len(text) >= (MIN_HIDDEN if any(map(str.isalpha, text)) else SHORT)
        and not any(text.lower() in url.lower() for url in named_urls)
    ]
