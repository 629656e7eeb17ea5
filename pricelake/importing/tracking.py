"""Track rivals' URLs: record the list in the lake, and give each host a site that reads them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple

from pricelake.config import site_edits, yaml_file
from pricelake.config.known_hosts import KnownHosts, default_name
from pricelake.config.site_files import shop_files, site_files
from pricelake.config.site_guard import Role
from pricelake.config.sites import Site
from pricelake.core import urls
from pricelake.core.errors import PricelakeError
from pricelake.lake import renames, shared_home, tracked_urls
from pricelake.lake.home import Home
from pricelake.lake.lease import Lease
from pricelake.lake.tracked_urls import TrackedUrl

MAX_URLS = 100_000
_BARE_HOST = re.compile(r"([\w-]+\.)+[a-z]{2,}(:\d+)?/", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=//)[^/?#]*@")


class ListedUrl(NamedTuple):
    sku: str
    url: str
    line: int
    sheet: str | None = None
    fault: str | None = None

    @property
    def place(self) -> str:
        return f"line {self.line}" + (f" of {self.sheet}" if self.sheet else "")


@dataclass
class Tracked:
    sites: dict[str, int] = field(default_factory=dict)
    """How many of the given rows each site reads."""
    new_sites: list[str] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)
    """Each begins with its line."""
    kept: int = 0
    """Rows of earlier lists that are still tracked."""
    dropped: int = 0


def track_urls(
    home: Home,
    listed: Sequence[ListedUrl],
    *,
    delay: float | None = None,
    currency: str | None = None,
    complete: bool = False,
    role: Role | None = None,
) -> Tracked:
    """Add rows to the list, or with `complete` replace it. It sends no request.

    A row replaces earlier ones with its URL, or with its SKU at its site. One with a mistake costs
    only itself, but if no row is sound, it raises and changes nothing.
    """
    given: dict[str, object] = {"name": "track", "start_urls": []}
    given |= {"throttle": {"delay": delay}, "currency": currency}
    currency = yaml_file.check("Cannot track the list", Site, given).currency
    lake = home.make().lake
    with lake.storage_errors(), Lease(lake, "track"):
        hosts, in_force = KnownHosts(home), tracked_urls.in_force(lake)
        files = site_files(home, (row.site for row in in_force if row.site))
        old = [row for row in in_force if row.site in files]
        sound, faults = _placed(home, hosts, listed)
        kept = [] if complete else _not_replaced(old, list(sound.values()))
        if len(kept) + len(sound) > MAX_URLS:
            raise PricelakeError(f"The list would pass its limit of {MAX_URLS:,} URLs.")
        # Stores may share one list of pages.
        holders = {name: site_edits.holder_of(files[name], name, "pages") for name in hosts.sites}
        before, after = _pages(old, holders), _pages([*kept, *sound.values()], holders)
        named = _pages(list(sound.values()), holders)
        for name in dict.fromkeys(r.site for r in (*old, *sound.values()) if sound and r.site):
            try:
                site, holder = hosts.sites.get(name), holders.get(name, name)
                changes = _changes(site, before[holder], after[holder], currency)
                if delay is not None and holder in named:
                    changes["throttle.delay"] = delay
                if changes and (name in hosts.sites or name not in files):
                    path = files.get(name, home.sites / f"{name}.yaml")
                    site_edits.set_keys(home, path, changes, role, site=holder)
            except PricelakeError as error:
                faults |= {row: str(error) for row, one in sound.items() if one.site == name}
                sound = {row: one for row, one in sound.items() if one.site != name}
                kept = [r for r in kept if r.site != name] + [r for r in old if r.site == name]
        mistakes = [f"{row.place}: {faults[row]}" for row in listed if row in faults]
        if not sound:
            raise PricelakeError("\n".join(["No URL can be tracked.", *mistakes[:20]]))
        now, since = datetime.now(UTC), {row.url: row.since for row in old}
        rows = [
            replace(one, since=since.get(one.url, now))
            if (one := sound.get(row))
            else _faulty(row, faults[row])
            for row in listed
            if row in sound or row in faults
        ]
        tracked_urls.record(lake, [*kept, *rows])
    shared_home.remind_to_push(home)
    sites: dict[str, int] = defaultdict(int)
    for one in sound.values():
        sites[one.site or ""] += 1
    stays = {(row.sku, row.url) for row in (*kept, *rows)}
    dropped = sum((row.sku, row.url) not in stays for row in old)
    return Tracked(dict(sites), [s for s in sites if s not in files], mistakes, len(kept), dropped)


def _placed(
    home: Home, hosts: KnownHosts, listed: Sequence[ListedUrl]
) -> tuple[dict[ListedUrl, TrackedUrl], dict[ListedUrl, str]]:
    """The sound rows with their sites, and the others' faults. A repeated row counts once."""
    sound, faults, seen = {}, {}, set()
    own, new = renames.own_site(home), dict[str, str]()
    taken = {own, *renames.read(home.lake), *site_files(home), *shop_files(home)}
    # A site that has run out of pages, or was only imported, is the same rival.
    taken -= {name for name, site in hosts.sites.items() if not site.start_urls and name != own}
    for row in listed:
        try:
            url, page = _checked(row)
            if not (name := hosts.site_of(page) or new.get(urls.site_of(page))):
                stem = default_name(page)
                names = (f"{stem[:58]}-{n}" if n > 1 else stem for n in count(1))
                name = new[urls.site_of(page)] = next(one for one in names if one not in taken)
                taken.add(name)
            if name == own:
                raise PricelakeError(f"the URL is of your own site, {own}. List a rival's.")
        except PricelakeError as error:
            faults[row] = str(error)
            continue
        if (row.sku, url) not in seen:
            seen.add((row.sku, url))
            sound[row] = TrackedUrl(sku=row.sku, url=url, line=row.line, page=page, site=name)
    return sound, faults


def _checked(row: ListedUrl) -> tuple[str, str]:
    """The row's URL, and the page to ask for."""
    url = f"https://{row.url}" if _BARE_HOST.match(row.url) else row.url
    if row.fault:
        raise PricelakeError(f"{row.fault}. Put quotes around a URL that holds the delimiter.")
    if not (row.sku and url):
        raise PricelakeError(f"the row has no {'URL' if row.sku else 'SKU'}.")
    if _CREDENTIALS.search(url):
        raise PricelakeError("the URL must not hold a user name or password. Remove it.")
    if re.search(r"\shttps?://", url):
        raise PricelakeError("the cell has several URLs. Give each a row of its own.")
    if not (re.match("https?://", url, re.IGNORECASE) and (page := urls.normalise(url))):
        raise PricelakeError(f"{url!r:.80} is not a URL such as https://shop.example/kettle.")
    if len(page) > urls.MAX_LENGTH:
        raise PricelakeError(f"the URL is longer than the limit of {urls.MAX_LENGTH:,} characters.")
    return url, page


def _faulty(row: ListedUrl, fault: str) -> TrackedUrl:
    url = _CREDENTIALS.sub("", row.url)[: urls.MAX_LENGTH]
    return TrackedUrl(sku=row.sku or None, url=url or None, line=row.line, fault=fault)


def _not_replaced(old: list[TrackedUrl], new: list[TrackedUrl]) -> list[TrackedUrl]:
    listed, places = {row.url for row in new}, {(row.sku, row.site) for row in new}
    return [row for row in old if row.url not in listed and (row.sku, row.site) not in places]


def _pages(rows: list[TrackedUrl], holders: dict[str, str]) -> dict[str, dict[str, None]]:
    """The pages of each site, or of the file that holds them for it, in order."""
    pages: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if row.site and row.page:
            pages[holders.get(row.site, row.site)][row.page] = None
    return pages


def _changes(
    site: Site | None, before: dict[str, None], after: dict[str, None], currency: str | None
) -> dict[str, object]:
    """A site that crawls its shop goes on doing so, and reads its tracked URLs from the lake."""
    if not site:
        return {"pages": list(after), "currency": currency}
    if site.pages is None and site.start_urls:
        return {}
    by_hand = [page for page in site.pages or () if page in after or page not in before]
    pages = list(dict.fromkeys([*by_hand, *after]))
    return {} if pages == site.pages else {"pages": pages}
