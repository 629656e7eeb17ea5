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
from pydantic import BaseModel, Field, PrivateAttr

from pricelake.config.pricing_rules import PricingRule
from pricelake.config.site_files import read_site, site_files
from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError
from pricelake.core.url_rules import Rule
from pricelake.lake import (
    catalogue,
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
from pricelake.transforms import plan_batches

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
    built_until: dict[str, datetime] = {}
    """The sites that it can go on with, and when the last of their batches in it ended."""
    unchanged: list[str] = []
    """Those of them that have no new batch."""
    url_rules: dict[str, list[Rule]] = {}
    site_groups: dict[str, list[str]] = {}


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
    batch_states: str = ""
    """A digest of each batch's id and status."""
    observations: int = 0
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
    last_ids: dict[str, int] = {}
    """The highest id of each kind in the ledger."""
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
    kept_groups: dict[str, list[str]] = {}
    """The sites of each group of the base build that has no change, by the name of its files."""
    site_parts: list[dict[str, list[str]]] = []
    """The groups that each part makes."""
    _lake: Lake = PrivateAttr()
    _landed: list[Batch] | None = None

    def key(self, file: str) -> str:
        return f"builds/{self.build_id}/{file}"

    @property
    def batches_key(self) -> str:
        return self.key(plan_batches.FILE)

    def save(self) -> None:
        plan_batches.write(self._lake, self.batches_key, self.landed)
        self._lake.put_json(self.key("plan.json"), self.model_dump(mode="json"))

    @property
    def landed(self) -> list[Batch]:
        """Of every site. A part of a step reads the table `manifests`, or its `workload`."""
        if self._landed is None:
            self._landed = plan_batches.read(self._lake, self.batches_key)
        return self._landed

    @property
    def batches(self) -> list[Batch]:
        return [batch for batch in self.landed if batch.status != "pending"]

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
        ways = {"base", "part_offers", "kept_groups", "site_parts", "ledger", "last_ids"}
        facts = (self.as_of.date(), self.model_dump(exclude={"build_id", "as_of", *ways}))
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def keeps_rules(self, site: str) -> bool:
        """Whether a site's URL rules are those of the build that this one goes on from."""
        return self.base is not None and self.base.url_rules.get(site) == self.url_rules.get(site)

    def workload(
        self, sites: Collection[str] | None = None, reread: Collection[str] = ()
    ) -> Workload:
        """Of these sites, or of all."""
        base, wanted = self.base or Base(build_id=""), None if sites is None else set(sites)
        built = set(base.built_until if sites is None else sites).difference(reread)
        until = {site: at for site, at in base.built_until.items() if site in built}
        found = plan_batches.read(self._lake, self.batches_key, wanted, until)
        return Workload(
            [batch for batch in found if batch.status == "published"],
            sorted(until.keys() & base.unchanged),
            sorted(until.keys() - base.unchanged),
        )


def make_plan(home: Home, *, full: bool) -> Plan:
    """Call under the build lease. Builds are numbered, as clocks of machines may disagree."""
    lake, published = home.lake, generations.current(home.lake)
    ledger = lake.keys("ledger")
    taken = [*lake.keys("builds"), *ledger, published.build_id if published else ""]
    last = _last_plan(lake, published) if published and not full else None
    landed, names = catalogue.read(lake, known=last.landed if last else ()), renames.read(lake)
    judged = [batch for batch in landed if batch.status != "pending"]
    files = site_files(home, (batch.manifest.site for batch in landed))
    sites = _readable_sites(files)
    tracked = tracked_urls.latest(lake)
    plan = Plan(
        build_id=f"{max(map(_number, taken)) + 1:08}",
        as_of=datetime.now(UTC),
        batch_states=hashlib.sha256(repr([(b.id, b.status) for b in judged]).encode()).hexdigest(),
        observations=sum(batch.manifest.counts.get("observations", 0) for batch in judged),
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
    plan._lake, plan._landed = lake, landed
    plan.pricing.own_site = renames.own_site(home)
    try:
        plan.pricing.rules = pricing_rules.read(home, landed)
    except PricelakeError as error:
        plan.pricing.rules_mistake = str(error)
    # A build that died between the ledger and the pointer has left ids that the last one lacks.
    is_whole = last and all(_number(key) <= int(last.build_id) for key in ledger)
    if last and is_whole and _rules(last) == _rules(plan):
        plan.base = _base(last, plan)
    return plan


def read_plan(lake: Lake, build_id: str) -> Plan:
    plan = Plan(**lake.read_json(f"builds/{build_id}/plan.json"))
    plan._lake = lake
    return plan


def _last_plan(lake: Lake, published: generations.Generation) -> Plan | None:
    """Unless other code made it."""
    key = f"{published.folder}/plan.json"
    is_ours = lake.exists(key) and lake.read_json(key).get("code") == code_digest()
    return read_plan(lake, published.build_id) if is_ours else None


def _rules(plan: Plan) -> tuple[object, ...]:
    return plan.carry_days, plan.renames, plan.shops, plan.pricing.own_site


def _base(last: Plan, plan: Plan) -> Base:
    groups = {name: sites for part in last.site_parts for name, sites in part.items()}
    base = Base(
        build_id=last.build_id, url_rules=last.url_rules, site_groups=last.kept_groups | groups
    )
    before, now = defaultdict(set), defaultdict(list)
    for batch in last.published:
        before[batch.manifest.site].add(batch.id)
    for batch in plan.published:
        now[batch.manifest.site].append(batch.manifest)
    newly_tracked = set(plan.tracked_sites) - set(last.tracked_sites)
    for site, ids in before.items():
        ends = [one.observed_to for one in now[site] if one.batch_id in ids]
        starts = [one.observed_from for one in now[site] if one.batch_id not in ids]
        is_intact = len(ends) == len(ids) and site not in newly_tracked
        is_intact = is_intact and last.url_rules.get(site) == plan.url_rules.get(site)
        if is_intact and (not starts or min(starts) > max(ends)):
            base.built_until[site] = max(ends)
            base.unchanged += [] if starts else [site]
    return base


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
