"""What a host's name tells, by the Public Suffix List that tldextract ships."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tldextract import TLDExtract


@cache
def _extractor() -> "TLDExtract":
    """With no network and no cache folder. It brings in `requests`, so it loads at first use."""
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None)


def is_country_suffix(ending: str) -> bool:
    """Whether a country registers names directly under it, as under "de" and "co.uk"."""
    return country(ending) is not None and _extractor()(ending).suffix == ending


def is_public(host: str) -> bool:
    """Whether a name may be one on the internet, unlike `wiki` and `db.internal`."""
    parts = _extractor()(host := host.removesuffix("."))
    is_example = host.endswith((".example", ".test", ".invalid"))  # As RFC 2606 reserves them.
    return is_example or bool(parts.domain and parts.suffix and not host.endswith(".arpa"))


def registered_name(host: str) -> str:
    """The label that its owner chose: "acme" in shop.acme.co.uk, and in acme.myshopify.com."""
    parts = _extractor()(host, include_psl_private_domains=True)
    # The list leaves out endings such as "example", which are then one label long.
    return parts.domain if parts.suffix else parts.subdomain.rpartition(".")[2] or parts.domain


def country(host: str | None) -> str | None:
    """The ISO code of the country whose domain it is under."""
    ending = (host or "").rpartition(".")[2].upper()
    return {"UK": "GB"}.get(ending, ending) if len(ending) == 2 and ending.isalpha() else None
