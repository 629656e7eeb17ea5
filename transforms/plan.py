"""A build's plan: everything that it reads, fixed when it starts, so that any step can repeat."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path

import duckdb
from pydantic import BaseModel, Field

from pricelake.config.pricing_rules import PricingRule
from pricelake.config.sites import Site, read_site, site_files
from pricelake.core.errors import PricelakeError
from pricelake.core.url_rules import Rule
from pricelake.lake import (
    batches,
    discoveries,
    exclusions,
    generations,
    match_decisions,
    pricing_rules,
    rates,
    renames,
    running_crawls,
    site_states,
    tracked_urls,
    url_rules,
)
from pricelake.lake.batches import Batch
from pricelake.lake.home import Home
from pricelake.lake.models import Models, read_models
from pricelake.lake.storage import Lake
from pricelake.lake.watchlist import Watch, watches

MOST_PARTS = 1000
"""Of one step. Airflow maps a task over 1,024 at most."""


@dataclass
class Workload:
    """What a build has to read. A site in neither list is read from its first batch."""

    batches: list[Batch] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    appended: list[str] = field(default_factory=list)
    """Sites whose only change is new batches, all later than the old."""


class Base(BaseModel):
    """The published build that this one goes on from."""

    build_id: str
    batch_ids: list[str]
    url_rules: dict[str, list[Rule]] = {}
    tracked_sites: list[str] = []
    site_parts: dict[str, list[str]] = {}


class Terms(BaseModel):
    """What a site file says that a buyer pays besides the price."""

    is_readable: bool = True
    tax_included: bool | None = None
    tax_rate: Decimal | None = None
    flat: Decimal | None = None
    free_over: Decimal | None = None


class Pricing(BaseModel):
    """What the user has said about comparing prices: settings, and keys of files in the lake."""

    base_currency: str | None = None
    rate_days: int = 0
    own_site: str | None = None
    categories: dict[str, str] = {}
    brands: dict[str, str | None] = {}
    rates: list[str] = []
    exclusions: list[str] = []
    terms: dict[str, Terms] = {}
    rules: list[PricingRule] = []
    rules_mistake: str | None = Field(default=None, exclude=True)
    """What is wrong with pricing.yaml, of whose rules none then applies."""


class Plan(BaseModel):
    build_id: str
    as_of: datetime
    batches: list[Batch]
    sites: list[str]
    """Those with a site file, crawled yet or not."""
    shops: dict[str, str] = {}
    """The shop of each site that is, or was, one of its stores."""
    without_file: list[str] = []
    cut_off: list[str] = []
    """The sites whose last crawl was stopped before it could leave a batch."""
    locales: dict[str, str] = {}
    renames: dict[str, str] = {}
    carry_days: int
    code: str
    ledger: list[str]
    match_decisions: list[str] = []
    tracked_urls: str | None = None
    tracked_sites: list[str] = []
    """Those with a tracked URL. Only their pages' answers are kept from build to build."""
    pricing: Pricing = Pricing()
    watches: list[Watch] = []
    discoveries: dict[str, list[str]] = {}
    url_rules: dict[str, list[Rule]] = {}
    """Each site's rules in force."""
    models: Models = Models()
    model_timeout_seconds: float = 0
    base: Base | None = None
    part_offers: int = 1
    kept_parts: dict[str, list[str]] = {}
    """The sites of each part of the base build that has no change, by the name of its files."""
    new_parts: dict[str, list[str]] = {}

    def key(self, file: str) -> str:
        return f"builds/{self.build_id}/{file}"

    @property
    def published(self) -> list[Batch]:
        return [batch for batch in self.batches if batch.status == "published"]

    @property
    def corrected(self) -> set[str]:
        """The batches that a replay has taken the place of, in the tables or at the gate."""
        held = [batch for batch in self.batches if batch.status == "held"]
        replayed = {old for batch in held for old in batch.manifest.supersedes}
        return {b.id for b in self.batches if b.superseded_by} | {b.id for b in held} & replayed

    @property
    def inputs(self) -> str:
        """Equal for two plans that give the same warehouse. Prices expire by the UTC day."""
        states = [(batch.id, batch.status) for batch in self.batches]
        ways = {"base", "part_offers", "kept_parts", "new_parts"}
        rest = self.model_dump(exclude={"build_id", "as_of", "batches", "ledger", *ways})
        facts = (self.as_of.date(), states, rest)
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def keeps_rules(self, site: str) -> bool:
        """Whether a site's URL rules are those of the build that this one goes on from."""
        return self.base is not None and self.base.url_rules.get(site) == self.url_rules.get(site)

    def workload(self, sites: Collection[str], reread: Collection[str] = ()) -> Workload:
        now, before = defaultdict(list), defaultdict(set)
        for batch in self.published:
            if batch.manifest.site in sites:
                now[batch.manifest.site].append(batch)
        for batch_id in self.base.batch_ids if self.base else ():
            name = batches.stored_as(batch_id)
            before[self.renames.get(name, name)].add(batch_id)
        workload = Workload()
        newly_tracked = set(self.tracked_sites) - set(self.base.tracked_sites if self.base else ())
        for site, published in now.items():
            old = [batch for batch in published if batch.id in before[site]]
            new = [batch for batch in published if batch.id not in before[site]]
            until = max((batch.manifest.observed_to for batch in old), default=None)
            intact = until and len(old) == len(before[site]) and site not in reread
            intact = intact and self.keeps_rules(site) and site not in newly_tracked
            if until and intact and all(batch.manifest.observed_from > until for batch in new):
                (workload.appended if new else workload.unchanged).append(site)
                workload.batches += new
            else:
                workload.batches += published
        return workload


def make_plan(home: Home, *, full: bool) -> Plan:
    """Call under the build lease. Builds are numbered, as clocks of machines may disagree."""
    lake, published = home.lake, generations.current(home.lake)
    ledger = lake.keys("ledger")
    taken = [*lake.keys("builds"), *ledger, published.build_id if published else ""]
    landed, names = batches.catalogue(lake), renames.read(lake)
    files = site_files(home, (batch.manifest.site for batch in landed))
    sites = _readable_sites(files)
    tracked = tracked_urls.latest(lake)
    plan = Plan(
        build_id=f"{max(map(_number, taken)) + 1:08}",
        as_of=datetime.now(UTC),
        batches=[batch for batch in landed if batch.status != "pending"],
        without_file=site_states.without_file(home, landed),
        cut_off=[site for site, one in running_crawls.latest(lake).items() if not one.is_running],
        renames=names,
        sites=sorted(files),
        shops=_shops(files, landed),
        locales={name: site.locale for name, site in sites.items() if site.locale},
        carry_days=home.settings.carry_days,
        part_offers=home.settings.build_part_offers,
        code=code_digest(),
        ledger=ledger,
        watches=watches(lake),
        discoveries={table: discoveries.keys(lake, table) for table in ("runs", "candidates")},
        pricing=Pricing(
            **home.settings.model_dump(include=set(Pricing.model_fields)),
            rates=lake.keys(rates.FOLDER),
            exclusions=lake.keys(exclusions.FOLDER),
            terms={name: _terms(sites.get(name)) for name in files},
        ),
        models=read_models(home),
        model_timeout_seconds=home.settings.model_timeout_seconds,
        match_decisions=match_decisions.keys(lake),
        tracked_urls=tracked,
        tracked_sites=sorted({r.site for r in tracked_urls.read(lake, tracked, names) if r.site}),
        url_rules={site: book.in_force for site, book in url_rules.read_all(lake).items()},
    )
    plan.pricing.own_site = renames.own_site(home)
    try:
        plan.pricing.rules = pricing_rules.read(home, landed)
    except PricelakeError as error:
        plan.pricing.rules_mistake = str(error)
    if full or not published or not lake.exists(f"{published.folder}/plan.json"):
        return plan
    last = lake.read_json(f"{published.folder}/plan.json")
    same_rules = (last.get("code"), last.get("carry_days")) == (plan.code, plan.carry_days)
    same_rules = same_rules and last.get("renames") == plan.renames
    same_rules = same_rules and last.get("shops") == plan.shops
    same_rules = same_rules and last.get("pricing", {}).get("own_site") == plan.pricing.own_site
    # A build that died between the ledger and the pointer has left ids that the last one lacks.
    if same_rules and all(_number(key) <= int(published.build_id) for key in ledger):
        before = Plan(**last)
        batch_ids = [batch.id for batch in before.published]
        plan.base = Base(build_id=before.build_id, batch_ids=batch_ids, url_rules=before.url_rules)
        plan.base.tracked_sites = before.tracked_sites
        plan.base.site_parts = before.kept_parts | before.new_parts
    return plan


def read_plan(lake: Lake, build_id: str) -> Plan:
    return Plan(**lake.read_json(f"builds/{build_id}/plan.json"))


def _shops(files: dict[str, Path], landed: list[Batch]) -> dict[str, str]:
    """A store that has left its file stays with those that were crawled beside it."""
    last = {b.manifest.site: b.manifest.shop for b in landed if b.manifest.shop}
    now = {name: path.stem for name, path in files.items() if name != path.stem}
    renamed = {last[name]: shop for name, shop in now.items() if name in last}
    return {name: renamed.get(shop, shop) for name, shop in last.items() if name not in files} | now


def _readable_sites(files: dict[str, Path]) -> dict[str, Site]:
    sites = {}
    for name, path in files.items():
        with suppress(PricelakeError):  # One bad site file must not stop every site's build.
            sites[name] = read_site(path, name)
    return sites


def _terms(site: Site | None) -> Terms:
    if not site:
        return Terms(is_readable=False)
    return Terms(tax_included=site.tax_included, tax_rate=site.tax_rate, **dict(site.shipping))


def _number(key: str) -> int:
    return int(found[0]) if (found := re.search(r"\d{8}", key)) else 0


@cache
def code_digest() -> str:
    """A digest of the code behind a build. Any upgrade thus makes the next build a full one."""
    package, layers = Path(__file__).parents[1], ("transforms", "lake", "config", "core")
    paths = sorted(path for layer in layers for path in (package / layer).rglob("*"))
    code = [path.read_bytes() for path in paths if path.suffix in (".py", ".sql", ".json")]
    return hashlib.sha256(b"".join([duckdb.__version__.encode(), *code])).hexdigest()
