"""The lake's one filesystem layer: a folder or an S3 URL, used as an object store."""

import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import duckdb
import orjson
import pyarrow as pa
from pyarrow import fs

from lake.errors import PricelakeError

FORMAT = 1
_ASIDE = ".aside"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write; it takes the place of `path` once whole, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{uuid.uuid4().hex}{_ASIDE}")
    try:
        yield aside
        with aside.open("rb") as written:
            os.fsync(written.fileno())
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


class Lake:
    """Objects named by "/"-separated keys. An object appears whole or not at all."""

    def __init__(self, location: str) -> None:
        self.location = location
        self._local = "://" not in location
        self._fs, self._root = fs.LocalFileSystem(), location
        if not self._local:
            self._fs, self._root = fs.FileSystem.from_uri(location)
        if not self.exists("format.json"):
            self.put_json("format.json", {"format": FORMAT})
        elif (found := self.read_json("format.json")["format"]) > FORMAT:
            raise PricelakeError(
                f"The lake at {self._root} has format {found}, and this release reads up to "
                f"{FORMAT}. Upgrade pricelake."
            )

    def _path(self, key: str) -> str:
        return f"{self._root}/{key}"

    def exists(self, key: str) -> bool:
        return bool(self._fs.get_file_info(self._path(key)).type != fs.FileType.NotFound)

    def keys(self, folder: str) -> list[str]:
        """Every key under a folder, in order."""
        everything = fs.FileSelector(self._path(folder), allow_not_found=True, recursive=True)
        return sorted(
            info.path.removeprefix(self._path(""))
            for info in self._fs.get_file_info(everything)
            if info.is_file and not info.path.endswith(_ASIDE)
        )

    def open(self, key: str) -> pa.NativeFile:
        return self._fs.open_input_file(self._path(key))

    def read(self, key: str) -> bytes:
        with self.open(key) as source:
            return bytes(source.read())

    def read_json(self, key: str) -> Any:
        try:
            return orjson.loads(self.read(key))
        except orjson.JSONDecodeError as error:
            raise PricelakeError(
                f"{self._path(key)} is damaged ({error}). Restore it from a backup."
            ) from error

    @contextmanager
    def _create(self, key: str) -> Iterator[BinaryIO]:
        if self._local:
            with replacing(Path(self._path(key))) as aside, aside.open("wb") as sink:
                yield sink
        else:
            with self._fs.open_output_stream(self._path(key), compression=None) as sink:
                yield sink

    def put(self, key: str, data: bytes) -> None:
        with self._create(key) as sink:
            sink.write(data)

    def put_json(self, key: str, value: object) -> None:
        self.put(key, orjson.dumps(value, option=orjson.OPT_INDENT_2))

    def upload(self, path: Path, key: str) -> None:
        with path.open("rb") as source, self._create(key) as sink:
            shutil.copyfileobj(source, sink, 1 << 20)

    def download(self, key: str, path: Path) -> None:
        with self.open(key) as source, replacing(path) as aside:
            source.download(str(aside))

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._fs.delete_file(self._path(key))

    def delete_folder(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            self._fs.delete_dir(self._path(folder))

    def scan(
        self, db: duckdb.DuckDBPyConnection, keys: Sequence[str], schema: pa.Schema | None = None
    ) -> duckdb.DuckDBPyRelation:
        """Parquet objects as one lazy relation. With no keys, it is empty and has `schema`."""
        if not keys and schema is not None:
            return db.from_arrow(schema.empty_table())
        paths = [self._path(key) for key in keys]
        if self._local:
            literal = ["".join(f"[{c}]" if c in "*?[" else c for c in path) for path in paths]
            return db.read_parquet(literal, hive_partitioning=False)
        from pyarrow import dataset  # Slow to import, and only S3 needs it.

        return db.from_arrow(dataset.dataset(paths, schema=schema, filesystem=self._fs))
