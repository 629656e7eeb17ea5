"""Sites share no offer, so the steps before matching take them a few at a time.

A table is saved as a file for each group of sites, and a part of a step makes several groups.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping

from pricelake.core.formatting import sql_literal
from pricelake.lake.generations import File
from pricelake.transforms.build_files import of_table
from pricelake.transforms.plan import MOST_PARTS, Plan
from pricelake.transforms.workspace import Workspace

_PART_SHARE = 4
"""These steps hold more for each offer than later ones do, so their parts are smaller."""
_GROUP_SHARE = 25
"""A group is written again whole when one of its sites changes, so it is smaller still."""
_MOST_ADDITIONS = 8
"""To a group's file, before they are joined with it."""


def divide(plan: Plan) -> None:
    """Keep the base build's groups in which no site has changed, and deal out the other sites."""
    sizes = defaultdict[str, int](int)
    for batch in plan.published:
        site, counts = batch.manifest.site, batch.manifest.counts
        sizes[site] = max(sizes[site], counts.get("observations", 0))
    unchanged = set(plan.base.unchanged if plan.base else ())
    before = plan.base.site_groups if plan.base else {}
    plan.kept_groups = {n: sites for n, sites in before.items() if sites and {*sites} <= unchanged}
    kept = set().union(*plan.kept_groups.values())
    left = {site: size for site, size in sorted(sizes.items()) if site not in kept}
    # A group of the same sites has the same name, so its unchanged files are not written again.
    groups = {
        hashlib.sha256(" ".join(sites).encode()).hexdigest()[:16]: sites
        for sites in _deal(left, plan.part_offers / _GROUP_SHARE)
        if sites or not kept  # With no site at all, there are still empty tables to make.
    }
    limit = max(plan.part_offers / _PART_SHARE, 2 * sum(left.values()) / MOST_PARTS)
    parts = _deal({name: sum(map(left.__getitem__, groups[name])) for name in groups}, limit)
    plan.site_parts = [{name: groups[name] for name in part} for part in parts]


def _deal(sizes: Mapping[str, int], limit: float) -> list[list[str]]:
    heaps, filled = [list[str]()], 0
    for name, size in sizes.items():
        if heaps[-1] and filled + size > limit:
            heaps.append([])
            filled = 0
        heaps[-1].append(name)
        filled += size
    return heaps


class SitePart:
    """The sites that one run of such a step takes. Each of its tables has the column `site`."""

    def __init__(self, work: Workspace) -> None:
        self._work = work
        self.groups = work.plan.site_parts[work.part]
        self.sites = [site for sites in self.groups.values() for site in sites]
        work.db.execute("SET VARIABLE part_sites = ?::VARCHAR[]", [self.sites])
        own = "FROM manifests WHERE site IN getvariable('part_sites')"
        work.db.execute(f"CREATE TEMP TABLE part_manifests AS {own}")
        work.db.execute("CREATE OR REPLACE TEMP VIEW manifests AS FROM part_manifests")

    def keep_others(self, *tables: str) -> None:
        """The first part also lists the files of the groups that are kept."""
        work = self._work
        for table in tables if work.part == 0 else ():
            work.files.keep(*_files(work.files.base, table, work.plan.kept_groups))

    def load(self, *tables: str) -> None:
        files = self._work.files.own
        for table in tables:
            self._work.view(table, list(_files(files, table, self.groups).values()))

    def load_base(self, table: str) -> bool:
        """See its sites' rows of the base build as base_TABLE, if it has any."""
        work, base, own = self._work, self._work.plan.base, set(self.sites)
        groups = base.site_groups.items() if base else ()
        names = {name for name, sites in groups if not own.isdisjoint(sites)}
        if keys := list(_files(work.files.base, table, names).values()):
            rows = work.lake.scan(work.db, keys).filter("site IN getvariable('part_sites')")
            work.db.register(f"base_{table}", rows)
        return bool(keys)

    def save(self, table: str, query: str) -> None:
        for name in self.groups:
            self._work.save(f"{table}/{name}", self._of_group(name, query))

    def append(self, table: str, query: str) -> None:
        """Save base_TABLE with these rows added. Its files are kept where they can be."""
        work = self._work
        for name in self.groups:
            kept = _files(work.files.base, table, [name])
            if 0 < len(kept) <= _MOST_ADDITIONS:
                work.files.keep(*kept)
                if work.count(f"({self._of_group(name, query)})"):
                    work.save(f"{table}/{name}.{len(kept)}", self._of_group(name, query))
            else:
                whole = f"FROM base_{table} UNION ALL {query}"
                work.save(f"{table}/{name}", self._of_group(name, whole))

    def _of_group(self, name: str, query: str) -> str:
        sites = ", ".join(map(sql_literal, self.groups[name])) or "NULL"
        return f"FROM ({query}) WHERE site IN ({sites})"


def _files(files: dict[str, File], table: str, groups: Collection[str]) -> dict[str, str]:
    """The key, by name, of each GROUP.parquet and its additions, GROUP.N.parquet."""
    found = of_table(files, f"steps/{table}")
    return {name: key for name, key in found.items() if name.split("/")[2].split(".")[0] in groups}
