"""What a user asks of discovery, and which private addresses that opens."""

from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, IPvAnyNetwork, field_validator

from pricelake.config.yaml_file import Section
from pricelake.core import text, urls
from pricelake.spiders.discovery.topic import terms

MAX_BUDGET = 10_000


def _hostname(url: str) -> str:
    return urlsplit(url).hostname or ""


def _address(url: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(_hostname(url))
    except ValueError:
        return None


def looks_private(url: str) -> bool:
    """By its spelling. Any other name is resolved and checked before each request."""
    address = _address(url)
    return not address.is_global if address else _hostname(url) == "localhost"


def _seed(given: str) -> str:
    url = urls.normalise(given if "://" in given else f"https://{given.strip()}")
    if not url or len(url) > urls.MAX_LENGTH:
        raise ValueError(
            f"{given!r} is not an http(s) URL. Write one such as https://shop.example."
        )
    return _seed(f"http://{given.strip()}") if "://" not in given and looks_private(url) else url


class DiscoveryOptions(Section):
    seeds: list[Annotated[str, AfterValidator(_seed)]] = Field(
        min_length=1, max_length=1000, description="Give 1 to 1,000 URLs to start from."
    )
    topic: str = Field(max_length=200, description="Give a few words, such as `espresso machines`.")
    budget: int = Field(
        default=300, ge=2, le=MAX_BUDGET, description=f"Give 2 to {MAX_BUDGET:,} requests."
    )
    delay: float = Field(
        default=1, ge=0, le=3600, description="Give the seconds between requests, such as 1.5."
    )
    allow: list[IPvAnyNetwork] = Field(
        default=[], description="Give an IP address, or a network such as 192.168.1.0/24."
    )

    @field_validator("topic")
    @classmethod
    def _has_words(cls, topic: str) -> str:
        if not terms(topic):
            raise ValueError("it has no word to look for. Give some, such as `espresso machines`.")
        return (text.tidy(topic) or "").lower()

    def names(self, url: str) -> bool:
        """Whether the user named its host, which may therefore be private."""
        is_seeded = urls.host(url) in self._hosts or _hostname(url) in self._machines
        return is_seeded or self._allows(url)

    def may_follow(self, source: str | None, target: str) -> bool:
        """Only the user's own private hosts lead to private ones. A search result has no source."""
        if not looks_private(target):
            return True
        if source is None:
            return self._allows(target)
        return looks_private(source) and self.names(source) and self.names(target)

    def _allows(self, url: str) -> bool:
        address = _address(url)
        return address is not None and any(address in network for network in self.allow)

    @cached_property
    def _hosts(self) -> set[str | None]:
        return set(map(urls.host, self.seeds))

    @cached_property
    def _machines(self) -> set[str]:
        return {_hostname(seed) for seed in self.seeds if looks_private(seed)}
