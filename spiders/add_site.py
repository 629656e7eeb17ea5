"""Add a shop from its URL alone: probe it, and write its site file."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from babel import Locale, UnknownLocaleError
from parsel import Selector
from ruamel.yaml import YAML
from w3lib.encoding import html_to_unicode

from pricelake.config import proxy_passwords, site_edits, site_guard, yaml_file
from pricelake.config.known_hosts import KnownHosts, default_name
from pricelake.config.site_files import shop_files, site_files
from pricelake.config.site_guard import Role
from pricelake.config.sites import Site
from pricelake.core import urls
from pricelake.core.doubt import describe_candidates
from pricelake.core.errors import PricelakeError
from pricelake.core.offer import Offer
from pricelake.lake.home import Home
from pricelake.spiders import runner
from pricelake.spiders.crawl import fetch, job_for
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.extraction.shop import Shop, read_together
from pricelake.spiders.frontier.searches import has_search_reader, is_confined
from pricelake.spiders.job import Moved, Report
from pricelake.spiders.new_site_file import new_site_file
from pricelake.spiders.probe_advice import advice_on, currency_of
from pricelake.spiders.readers import read
from pricelake.spiders.samples import Samples, samples_of

logger = logging.getLogger(__name__)

BUDGET = 30
FLOW_BUDGET = 8
MAX_MOVES = 3
"""Through how many other hosts a shop's redirects are followed."""


@dataclass(frozen=True)
class Added:
    name: str
    path: Path
    samples: Samples
    currency: str | None
    """Which it is and where that came from, in a sentence."""
    advice: str | None
    """What the user should do before the first crawl, if anything."""
    is_new: bool = True
    text: str = ""
    """Of a new site's file."""
    redirect: str | None = None
    """That the URL led to another host, in a sentence."""

    @property
    def offers(self) -> list[Offer]:
        """It is empty if the probe found none."""
        return [reading.offer for reading in self.samples.readings]

    def preview(self) -> dict[str, object]:
        shown = ("name", "variant", "price", "currency", "availability", "url", "confidence")
        offers = [
            {field: getattr(one.offer, field) for field in shown}
            | ({"price": None, "candidates": describe_candidates(one.raw)} if one.fault else {})
            for one in self.samples.readings
        ]
        currency = self.currency and self.currency.replace(str(self.path), "the site file")
        told = {"currency": currency, "redirect": self.redirect}
        return {"name": self.name, "offers": offers, **told, "site_file": self.text}


def add_site(home: Home, url: str, **options: Any) -> Added:
    """Write HOME/sites/NAME.yaml. It never overwrites a file, and the lake is not touched.

    The URL of a host that has a site is added to that site. One that redirects to another public
    host adds the shop that is there. The options are those of `_add`.
    """
    route = [urls.with_scheme(url.strip())]
    while True:
        try:
            added = _add(home, route[-1], is_named=len(route) == 1, **options)
        except Moved as moved:
            route.append(urls.normalise(moved.url) or moved.url)
            _check_move(home, route, bool(options.get("headers") or options.get("cookies")))
        except PricelakeError as error:
            if len(route) == 1:
                raise
            # The guard's own advice is for a site that has a file.
            why = str(error).partition(". To allow that, ")[0].removesuffix(".")
            raise _not_followed(route, f"{why}.") from error
        else:
            if len(route) == 1:
                return added
            told = f"{urls.host(route[0])} redirects to {route[-1]}, so the site starts there."
            return replace(added, redirect=told)


def _check_move(home: Home, route: list[str], has_own_values: bool) -> None:
    """Only the shop has named this URL, so it gets nothing that the user gave for another."""
    if known := KnownHosts(home).site_of(route[-1]):
        raise PricelakeError(
            f"{urls.host(route[0])} redirects to {route[-1]}, which is already the site {known}."
        )
    if has_own_values:
        raise _not_followed(route, "Your headers and cookies go only to a host that you name.")
    if len(route) > MAX_MOVES + 1 or route[-1] in route[1:-1]:
        raise _not_followed(route, "It keeps sending the crawler from host to host.")


def _not_followed(route: list[str], why: str) -> PricelakeError:
    return PricelakeError(
        f"{urls.host(route[0])} redirects to another host, {urls.host(route[-1])}. {why}\n"
        f"If that is the shop, add it by its own URL: {route[-1]}"
    )


def _add(
    home: Home,
    url: str,
    *,
    is_named: bool,
    name: str | None = None,
    currency: str | None = None,
    delay: float | None = None,
    queries: Iterable[str] = (),
    render: bool = False,
    headers: Mapping[str, object] | None = None,
    cookies: Mapping[str, object] | None = None,
    proxy: object = None,
    role: Role | None = None,
    dry_run: bool = False,
) -> Added:
    """A host that the user has not named may never have a private address.

    `dry_run` writes nothing.
    """
    sent = {"headers": headers, "cookies": cookies, "proxy": proxy}
    sent = {key: value for key, value in sent.items() if value}
    flags = [f"--{key.removesuffix('s')}" for key in sent]
    if role and sent:
        raise PricelakeError(f"The web pages cannot set {flags[0]}. Leave it out, or --role.")
    given = sent | {
        "name": default_name(url) if name is None else name,
        "start_urls": [url],
        "queries": list(queries),
        "currency": currency,
        "render": render,
        "throttle": {"delay": delay},
        "max_pages": BUDGET,
        "public_hosts": [] if is_named else [urls.host(url)],
    }
    site = yaml_file.check("Cannot add the site", Site, given)
    path = home.make().sites / f"{site.name}.yaml"
    hosts = KnownHosts(home)
    if known := hosts.site_of(url):
        asked = {"--name": name not in (None, known), "--query": site.queries, "--render": render}
        asked["--currency"] = site.currency not in (None, hosts.sites[known].currency)
        asked["--preview"] = dry_run
        refused = [option for option in asked if asked[option]] + flags
        return _extend(home, hosts.sites[known], site.start_urls[0], delay, refused, role)
    if taken := (shop_files(home) | site_files(home)).get(site.name):
        raise _taken(taken)
    if role and is_named:
        given["public_hosts"] = site_guard.unlisted_hosts(site_guard.NO_SITE, site, role)
        site = yaml_file.check("Cannot add the site", Site, given)
    flow, language = "", None
    if site.queries and not has_search_reader(home, url):
        flow, language = _search_flow(home, site)
        given |= YAML(typ="safe").load(flow) | {"max_pages": FLOW_BUDGET}
        site = yaml_file.check("Cannot add the site", Site, given)
    report = _probe(home, site)
    locale = _locale(language or report.language)
    samples = _read_samples(home, site, report)
    if not (is_named or samples.readings):  # It may be a login, a consent page or a parked domain.
        raise PricelakeError("No offer was found there, so no site was added.")
    currency, provenance = currency_of(site, samples, path)
    text = new_site_file(site, currency, locale, report.bulk_url, flow, sent)
    if not dry_run:
        _create(path, site_guard.checked(home, path, text, role) if role else text)
    advice = advice_on(site, report, samples, path)
    if flow and not samples.readings:
        advice = f"The search found no offer. `pricelake trace {site.name}` shows each step."
    if is_confined(home, site) and not (samples.readings or site.queries):
        advice = (
            f"A marketplace is not crawled whole. List what to search for as `queries` in {path}."
        )
    return Added(site.name, path, samples, provenance, advice, text=proxy_passwords.masked(text))


def _create(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise _taken(path) from None
    except OSError as error:
        raise PricelakeError(f"Cannot write {path}: {error.strerror}.") from error


def _extend(
    home: Home, site: Site, url: str, delay: float | None, refused: list[str], role: Role | None
) -> Added:
    path = site_files(home)[site.name]
    key, had = ("pages", site.pages) if site.pages else ("start_urls", site.start_urls)
    why = None
    if refused:
        why = f"Leave out {' and '.join(refused)} to add the URL to it, or edit the file."
    elif urls.normalise(url) in map(urls.normalise, had):
        why = "It has that URL."
    elif site.spider:
        why = f"Its spider {site.spider} chooses its pages. Edit its `start_urls` if it should."
    elif site.pages and url == urls.absolute("/", url):
        why = "To crawl the whole shop, replace its `pages` by `start_urls`."
    elif not site.pages and (site.flow or site.bulk_url):
        why = f"It reads its `{'flow' if site.flow else 'bulk_url'}`, and would not start there."
        why += " `pricelake track --file` makes it read a product's page too."
    if why:
        raise PricelakeError(f"{path} already exists for {urls.site_of(url)}. {why}")
    changes: dict[str, object] = {key: [*had, url]}
    if delay is not None:
        changes["throttle.delay"] = delay
    site_edits.set_keys(home, path, changes, role, site=site_edits.holder_of(path, site.name, key))
    # A refresh looks only where offers were.
    advice = None if site.pages else f"Next: pricelake run {site.name} --full"
    return Added(site.name, path, Samples([], 0, [], []), None, advice, is_new=False)


def _search_flow(home: Home, site: Site) -> tuple[str, str | None]:
    """The flow through the start page's search form, and the language that the page declares."""
    from pricelake.spiders.flows.search_flow import search_flow

    url, content_type, body = fetch(home, site, site.start_urls[0])
    html = html_to_unicode(content_type, body)[1]
    if not (flow := search_flow(html, url)):
        raise PricelakeError(
            f"{url} has no search form, so no site was added. Give a page that has one, try "
            "--render if scripts make it, or leave out --query to crawl the whole shop."
        )
    return flow, Selector(html, type="html").css("html::attr(lang)").get()


def _probe(home: Home, site: Site) -> Report:
    job = replace(job_for(home, site), keeps_pages=True)
    logger.info("%s: probing %s, with up to %d requests", site.name, job.site.start_urls[0], BUDGET)
    report = runner.run("flow" if site.flow else "probe", job)
    if report.moved_to:
        raise Moved(f"The shop redirects to {report.moved_to}.", report.moved_to)
    if report.blocked:
        raise PricelakeError(
            f"The shop has blocked the crawler: {report.blocked}. No site was added. "
            "Ask the shop for access, or for a price list to `pricelake import`."
        )
    if report.error:
        check = "" if "`proxy`" in report.error else " Check the URL."
        raise PricelakeError(f"Cannot crawl {report.error}. No site was added.{check}")
    logger.info("%s: %s", site.name, report)
    if report.bulk_url:
        logger.info("%s: crawls will read the catalogue from %s", site.name, report.bulk_url)
    return report


def _taken(path: Path) -> PricelakeError:
    return PricelakeError(f"{path} already exists. Edit it, or choose another name with --name.")


def _locale(language: str | None) -> str | None:
    try:
        return str(Locale.parse((language or "").strip().replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        return None


def _read_samples(home: Home, site: Site, report: Report) -> Samples:
    shop = Shop()

    def read_page(page: tuple[str, str | None, bytes]) -> Extraction:
        url, content_type, body = page
        return read(body, url, content_type=content_type, site=site, home=home, shop=shop)

    return samples_of(read_together(report.pages, read_page, shop), shop.clues)
