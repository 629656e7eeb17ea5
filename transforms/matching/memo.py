"""Rows that take long to work out, which each build hands on to the next.

Each has a `digest` of all that decides it, so a row is never wrong, only no longer wanted. A build
adds a file of the rows that it lacked, and leaves the other files as they are.
"""

from typing import NamedTuple

import pyarrow as pa

from pricelake.transforms.build_files import of_table
from pricelake.transforms.workspace import Workspace

_MOST_BUILDS = 10
"""Once so many builds have added files, the rows that are still wanted are written as one."""


class Memo(NamedTuple):
    table: str
    schema: pa.Schema

    def carry_over(self, work: Workspace, wanted: str | None = None) -> None:
        """See what earlier builds worked out. Give the digests in use, if any may be added."""
        if not self._files(work):
            before = of_table(work.files.base, f"steps/{self.table}")
            if not wanted or len({name.rpartition("-")[0] for name in before}) < _MOST_BUILDS:
                work.files.keep(*before)
            else:
                work.view(self.table, list(before.values()))
                rows = f"FROM {self.table} SEMI JOIN {wanted} USING (digest)"
                work.save(f"{self.table}/{work.plan.build_id}-kept", rows)
        self.load(work)

    def add(self, work: Workspace, rows: str) -> None:
        """Add the rows of a table, none of whose digests are here yet."""
        if work.count(rows):
            work.save(f"{self.table}/{work.plan.build_id}-{work.part}", f"FROM {rows}")
            self.load(work)

    def load(self, work: Workspace) -> None:
        keys = self._files(work)
        work.view(self.table, keys, None if keys else self.schema)

    def _files(self, work: Workspace) -> list[str]:
        return list(of_table(work.files.own, f"steps/{self.table}").values())


def with_digest(*columns: pa.Field | tuple[str, pa.DataType]) -> pa.Schema:
    return pa.schema([("digest", pa.uint64()), *columns])
