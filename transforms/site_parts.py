"""Sites share no offer, so the steps before matching take them a few at a time."""

from collections import defaultdict

from pricelake.transforms.build_files import of_table
from pricelake.transforms.plan import MOST_PARTS, Plan
from pricelake.transforms.workspace import Workspace

_SHARE = 4
"""A part is written again whole when one of its sites changes, so it is smaller than others."""


def divide(plan: Plan) -> None:
    """Keep the base build's parts in which no site has changed, and deal out the other sites."""
    sizes = defaultdict[str, int](int)
    for batch in plan.published:
        site, counts = batch.manifest.site, batch.manifest.counts
        sizes[site] = max(sizes[site], counts.get("observations", 0))
    limit = max(plan.part_offers / _SHARE, 2 * sum(sizes.values()) / MOST_PARTS)
    unchanged = set(plan.workload(sizes).unchanged)
    before = plan.base.site_parts if plan.base else {}
    plan.kept_parts = {n: sites for n, sites in before.items() if sites and {*sites} <= unchanged}
    parts, filled = [list[str]()], 0
    for site in sorted(sizes.keys() - set().union(*plan.kept_parts.values())):
        if parts[-1] and filled + sizes[site] > limit:
            parts, filled = [*parts, []], 0
        parts[-1].append(site)
        filled += sizes[site]
    plan.new_parts = {f"{plan.build_id}-{n}": sites for n, sites in enumerate(parts)}


class SitePart:
    """The sites that one run of such a step takes. Each of its tables has the column `site`."""

    def __init__(self, work: Workspace) -> None:
        self._work = work
        self.name, self.sites = list(work.plan.new_parts.items())[work.part]
        work.db.execute("SET VARIABLE part_sites = ?::VARCHAR[]", [self.sites])

    @property
    def is_idle(self) -> bool:
        """With no site at all, it still has empty tables to make."""
        return not self.sites and bool(self._work.plan.kept_parts)

    def keep_others(self, *tables: str) -> None:
        """The first part also lists the files of the parts that are kept."""
        work = self._work
        for name in work.plan.kept_parts if work.part == 0 else ():
            work.files.keep(*(f"steps/{table}/{name}.parquet" for table in tables))

    def load(self, *tables: str) -> None:
        for table in tables:
            keys = of_table(self._work.files.own, f"steps/{table}/{self.name}")
            self._work.view(table, list(keys.values()))

    def load_base(self, table: str) -> bool:
        """See its sites' rows of the base build as base_TABLE, if it has any."""
        work, base = self._work, self._work.plan.base
        parts = base.site_parts.items() if base else ()
        names = [name for name, sites in parts if not set(sites).isdisjoint(self.sites)]
        if keys := [work.files.base[f"steps/{table}/{name}.parquet"].key for name in names]:
            rows = work.lake.scan(work.db, keys).filter("site IN getvariable('part_sites')")
            work.db.register(f"base_{table}", rows)
        return bool(keys)

    def save(self, table: str, query: str) -> None:
        self._work.save(f"{table}/{self.name}", query)
