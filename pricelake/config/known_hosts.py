"""Which site a URL belongs to, so that one shop does not become two rivals."""

import re
from collections import defaultdict
from posixpath import commonpath
from urllib.parse import urlsplit

from pricelake.config.home import HomeFolder
from pricelake.config.site_files import read_site, site_files
from pricelake.config.sites import Site
from pricelake.core import urls
from pricelake.core.errors import PricelakeError


def default_name(url: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", urls.site_of(url)).strip("-")[:63] or "site"


class KnownHosts:
    def __init__(self, home: HomeFolder) -> None:
        self.sites: dict[str, Site] = {}
        """Those whose file is readable."""
        self.names: dict[str, dict[str, str]] = defaultdict(dict)
        """By host, the names of its sites, each with the path at which it starts."""
        self._broken: dict[str, PricelakeError] = {}
        for name, path in site_files(home).items():
            try:
                site = self.sites[name] = read_site(path, name)
            except PricelakeError as error:
                text = path.read_text("utf-8", "replace") if path.is_file() else ""
                found = re.findall(r"https?://[^/\s\"',\]]+", text)
                self._broken |= dict.fromkeys(map(urls.site_of, found), error)
                continue
            others = (site.bulk_url, *(f"https://{host}/" for host in site.hosts))
            for url in filter(None, (*(site.pages or ()), *site.start_urls, *others)):
                self.names[urls.site_of(url)].setdefault(name, urlsplit(url).path)

    def site_of(self, url: str) -> str | None:
        """Of a shop's editions, such as /de/ and /fr/, the first that begins most like the URL."""
        host, path = urls.site_of(url), urlsplit(url).path
        if not (starts := self.names.get(host)):
            if error := self._broken.get(host):
                raise PricelakeError(f"the site file of {host} must be fixed first. {error}")
            return None
        return max(starts, key=lambda name: len(commonpath([starts[name], path or "/"])))
