"""The text of a new shop's site file, with hints at the keys that it leaves out."""

import json
from collections.abc import Mapping

from pricelake.config.sites import Site


def new_site_file(
    site: Site,
    currency: str | None,
    locale: str | None,
    bulk_url: str | None,
    flow: str,
    sent: Mapping[str, object],
) -> str:
    # JSON strings are YAML too, and quoting keeps a locale such as "no" from being a boolean.
    def key(name: str, value: str | None, example: str) -> str:
        return f"{name}: {json.dumps(value)}" if value else f"# {name}: {example}"

    found: dict[str, object] = {"bulk_url": bulk_url, "queries": site.queries}
    found |= {"render": site.render, "public_hosts": site.public_hosts, **sent}
    given = {name: json.dumps(value, ensure_ascii=False) for name, value in found.items() if value}
    sources = "".join(f"{name}: {value}\n" for name, value in given.items())
    return f"""\
start_urls:
  - {json.dumps(site.start_urls[0])}
{sources}{key("currency", currency, "USD")}  # Used where a page names none.
{key("locale", locale, "en_US")}  # How the shop writes amounts.
throttle:
  delay: {site.throttle.delay:g}  # Seconds between requests.
{flow}
# schedule: {{cron: "0 6 * * *", timezone: UTC}}
# exclude: ["/blog/"]  # Regular expressions for URLs to leave alone.
# fields:  # Selectors, for what `pricelake teach` cannot correct.
#   name: h1
#   price: .product .price
"""
