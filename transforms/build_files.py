"""The files of a build that is under way. Its steps, on whichever workers, meet only in these."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from pricelake.core.errors import PricelakeError
from pricelake.lake import checksums, generations
from pricelake.lake.generations import File
from pricelake.lake.lease import Lease
from pricelake.lake.storage import Lake
from pricelake.transforms.plan import Plan

DONE = "done"
"""Has a list of its files from each part of a step. Without one, a part's files do not count."""
TEMPORARY = "temp"
"""Has what only a later step of the same build reads. It is no part of the generation."""


class BuildFiles:
    """A file that is the same as the base build's is not written again, but listed where it is."""

    def __init__(self, lake: Lake, plan: Plan) -> None:
        self._lake, self.plan = lake, plan
        self._lists: set[str] = set()
        self._done: dict[str, File] = {}
        self._unlisted: dict[str, File] = {}
        self._confirm: Callable[[], None] = lambda: None
        self.refresh()

    @property
    def own(self) -> dict[str, File]:
        """By name, such as steps/spans/GROUP.parquet."""
        return self._done | self._unlisted

    @cached_property
    def base(self) -> dict[str, File]:
        if not (base := self.plan.base):
            return {}
        if not (found := generations.files(self._lake, base.build_id)):
            raise PricelakeError(f"Build {base.build_id}, which this one goes on from, is gone.")
        return found

    def refresh(self) -> None:
        """Take in the parts that have ended since."""
        for key in set(self._lake.keys(self.plan.key(DONE))) - self._lists:
            self._done |= generations.by_name(self._lake.read_json(key))
            self._lists.add(key)

    def is_done(self, step: str, part: int) -> bool:
        return self._list(step, part) in self._lists

    @contextmanager
    def writing(self, step: str, part: int, lease: Lease) -> Iterator[None]:
        """A worker that was given up for lost must not write over the one that took its part."""
        self._confirm, self._unlisted = lease.confirm, {}
        yield
        lease.confirm()
        self._lake.put_json(key := self._list(step, part), dict(self._unlisted.values()))
        self._done, self._unlisted = self.own, {}
        self._lists.add(key)

    def rows(self, table: str) -> int:
        counts = []
        for key in of_table(self.own, table).values():
            with self._lake.parquet(key) as file:
                counts.append(file.metadata.num_rows)
        return sum(counts)

    def upload(self, path: Path, name: str) -> None:
        if key := self._place(name, checksums.of_file(path)):
            self._lake.upload(path, key)

    def put(self, name: str, data: bytes) -> None:
        if key := self._place(name, hashlib.sha256(data).hexdigest()):
            self._lake.put(key, data)

    def keep(self, *names: str) -> None:
        """Make files of the base build this one's too."""
        self._unlisted |= {name: self.base[name] for name in names}

    def digests(self) -> dict[str, str]:
        """Of every file, by key."""
        notes = [self.plan.key("plan.json"), self.plan.batches_key, *self._lists]
        lasting = (file for name, file in self.own.items() if not name.startswith(f"{TEMPORARY}/"))
        return dict(lasting) | {key: self._lake.digest(key) for key in notes}

    def _place(self, name: str, digest: str) -> str | None:
        """List a file, and return the key at which it has yet to be written."""
        if name in self.base and self.base[name].digest == digest:
            self.keep(name)
            return None
        self._confirm()
        self._unlisted[name] = File(self.plan.key(name), digest)
        return self.plan.key(name)

    def _list(self, step: str, part: int) -> str:
        return self.plan.key(f"{DONE}/{step}-{part}.json")


def of_table(files: dict[str, File], table: str) -> dict[str, str]:
    """The key, by name, of TABLE.parquet or of each TABLE/PART.parquet."""
    names = (name for name in files if name == f"{table}.parquet" or name.startswith(f"{table}/"))
    return {name: files[name].key for name in sorted(names)}
