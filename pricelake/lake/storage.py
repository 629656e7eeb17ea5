"""The lake's one filesystem layer: a folder or an S3 URL, used as an object store."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, BinaryIO

import duckdb
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from pricelake.core.errors import Damaged, PricelakeError, StorageError, is_full_disk
from pricelake.core.formatting import sql_literal
from pricelake.lake import s3

FORMAT = 3
GRACE = timedelta(hours=12)
"""How long a file stays after it was replaced, for whoever had just set out to read it."""
ABANDONED = timedelta(days=7)
"""Unfinished work that is untouched for so long is dead. A crawl may take two days, and resume."""
READ_BYTES = 8 << 20
RESTORE = "Restore it from a backup."
_PARTIAL = ".aside"
_FORMAT_FILE = "format.json"


@contextmanager
def needing_space(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, StorageError) or not is_full_disk(error):
            raise
        raise StorageError(
            f"There is no space left to write {path}. Free some, and run it again."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write; it takes the place of `path` once whole, or not at all."""
    partial = path.with_name(f".{uuid.uuid4().hex}{_PARTIAL}")
    try:
        with needing_space(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            with partial.open("rb") as written:
                os.fsync(written.fileno())
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def partial_files(folder: Path) -> Iterator[Path]:
    """The files under a folder that `replacing` is writing, or was when it was killed."""
    return folder.rglob(f".{'[0-9a-f]' * 32}{_PARTIAL}")


class Lake:
    """Objects named by "/"-separated keys. An object appears whole or not at all."""

    def __init__(self, location: str, *, patient: bool = True) -> None:
        """A lake that is `patient` waits out a short outage of its S3 store."""
        self.location = location
        self._store = s3.Store(location, patient) if "://" in location else None
        self._fs = self._store.fs if self._store else fs.LocalFileSystem()
        self._root = self._store.root if self._store else location
        if not self._has(_FORMAT_FILE):
            self.put_json(_FORMAT_FILE, {"format": FORMAT})
        elif (found := self.read_json(_FORMAT_FILE)["format"]) > FORMAT:
            raise PricelakeError(
                f"The lake at {self._root} has format {found}, and this release reads up to "
                f"{FORMAT}. Upgrade pricelake."
            )

    def raise_format(self) -> None:
        """Call before writing rows. An earlier release then refuses what it would misread."""
        if self.read_json(_FORMAT_FILE)["format"] < FORMAT:
            self.put_json(_FORMAT_FILE, {"format": FORMAT})

    def _path(self, key: str) -> str:
        return f"{self._root}/{key}"

    def storage_errors(self) -> AbstractContextManager[None]:
        """Within this, a failure of the store is a StorageError. Read a `scan` within it."""
        return self._store.errors() if self._store else nullcontext()

    def exists(self, key: str) -> bool:
        if not (found := self._has(key)):
            self._confirm_absence()
        return found

    def _has(self, key: str) -> bool:
        with self.storage_errors():
            return bool(self._fs.get_file_info(self._path(key)).type != fs.FileType.NotFound)

    def _confirm_absence(self) -> None:
        """A gateway whose store is away may answer 404 to all, which looks like an empty lake."""
        if self._store and not self._has(_FORMAT_FILE):
            raise self._store.failed(f"it says that even {_FORMAT_FILE} is not there")

    def keys(self, folder: str) -> list[str]:
        """Every key under a folder, in order."""
        return [key for key, info in self._list(folder, True) if info.is_file]

    def times(self, folder: str) -> dict[str, datetime]:
        """When each key under a folder was written, in the order of keys."""
        return {key: info.mtime for key, info in self._list(folder, True) if info.is_file}

    def stamps(self, folder: str) -> dict[str, str]:
        """By each key under a folder, its size and time, which change when it is written again."""
        listed = self._list(folder, True)
        return {key: f"{info.size}@{info.mtime_ns}" for key, info in listed if info.is_file}

    def folders(self, folder: str, *, recursive: bool = False) -> list[str]:
        listed = self._list(folder, recursive)
        return [key for key, info in listed if info.type == fs.FileType.Directory]

    def _list(self, folder: str, recursive: bool) -> list[tuple[str, fs.FileInfo]]:
        everything = fs.FileSelector(self._path(folder), allow_not_found=True, recursive=recursive)
        with self.storage_errors():
            try:
                listed = self._fs.get_file_info(everything)
            except FileNotFoundError:  # Arrow fails on a folder that is made while it looks.
                listed = self._fs.get_file_info(everything)
        if not (found := {info.path.removeprefix(self._path("")): info for info in listed}):
            self._confirm_absence()
        return [(key, found[key]) for key in sorted(found) if not key.endswith(_PARTIAL)]

    def open(self, key: str) -> pa.NativeFile:
        try:
            with self.storage_errors():
                return self._fs.open_input_file(self._path(key))
        except FileNotFoundError:
            self._confirm_absence()
            raise

    def digest(self, key: str) -> str:
        digest = hashlib.sha256()
        with self.storage_errors(), self.open(key) as file:
            for _ in range(0, file.size(), READ_BYTES):
                digest.update(file.read_buffer(min(READ_BYTES, file.size() - file.tell())))
        return digest.hexdigest()

    def read(self, key: str) -> bytes:
        with self.storage_errors(), self.open(key) as source:
            return bytes(source.read())

    def read_json(self, key: str) -> Any:
        try:
            return orjson.loads(self.read(key))
        except orjson.JSONDecodeError as error:
            raise self.damaged(key, error) from error

    @contextmanager
    def parquet(self, key: str) -> Iterator[pq.ParquetFile]:
        """A file that must be there. If it cannot be read, the error names it."""
        try:
            with self.storage_errors(), self.open(key) as source:
                # On S3 each column would be a request of its own.
                small = source.size() <= READ_BYTES and pa.BufferReader(source.read_buffer())
                yield pq.ParquetFile(small or source, page_checksum_verification=True)
        except FileNotFoundError:
            raise self.damaged(key, "it is missing") from None
        except (pa.ArrowInvalid, OSError) as error:
            # Arrow reports a garbled page as an OSError too, but with no errno.
            if getattr(error, "errno", None) or isinstance(error, StorageError):
                raise
            raise self.damaged(key, str(error).strip()) from error

    def damaged(self, key: str, why: object, advice: str = RESTORE) -> Damaged:
        return Damaged(f"{self._path(key)} is damaged ({why}). {advice}")

    @contextmanager
    def _create(self, key: str) -> Iterator[BinaryIO]:
        path = self._path(key)
        if not self._store:
            with replacing(Path(path)) as partial, partial.open("wb") as sink:
                yield sink
            return
        with self.storage_errors(), self._fs.open_output_stream(path, compression=None) as stream:
            try:
                yield stream
            except BaseException:
                # Arrow cannot abort a stream: closing it stores the part that was written.
                with suppress(OSError):
                    stream.close()
                    self._fs.delete_file(path)
                raise

    def put(self, key: str, data: bytes) -> None:
        with self._create(key) as sink:
            sink.write(data)

    def put_json(self, key: str, value: object) -> None:
        self.put(key, orjson.dumps(value, option=orjson.OPT_INDENT_2))

    def put_parquet(self, key: str, rows: pa.Table, group_rows: int | None = None) -> None:
        """With a checksum for each page, which `parquet` verifies."""
        sink = pa.BufferOutputStream()
        pq.write_table(rows, sink, group_rows, compression="zstd", write_page_checksum=True)
        self.put(key, sink.getvalue().to_pybytes())

    def upload(self, path: Path, key: str) -> None:
        with path.open("rb") as source, self._create(key) as sink:
            shutil.copyfileobj(source, sink, 1 << 20)

    def download(self, key: str, path: Path) -> None:
        with (
            self.storage_errors(),
            self.open(key) as source,
            replacing(path) as partial,
            partial.open("wb") as sink,
        ):
            shutil.copyfileobj(source, sink, READ_BYTES)

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError), self.storage_errors():
            self._fs.delete_file(self._path(key))

    def delete_folder(self, folder: str) -> None:
        with suppress(FileNotFoundError), self.storage_errors():
            # A request to delete many keys must carry a checksum, which some stores reject.
            for key, info in reversed(self._list(folder, True) if self._store else []):
                self.delete(key) if info.is_file else self.delete_folder(key)
            self._fs.delete_dir(self._path(folder))

    def prune(self, folder: str) -> None:
        """Remove a folder if it is empty. S3 cannot do that in one step, and has no need."""
        if not self._store:
            with suppress(OSError):
                Path(self._path(folder)).rmdir()

    def scan(
        self, db: duckdb.DuckDBPyConnection, keys: Sequence[str], schema: pa.Schema | None = None
    ) -> duckdb.DuckDBPyRelation:
        """Parquet objects as one lazy relation. A column of `schema` that a file lacks is NULL."""
        if not keys and schema is not None:
            return db.from_arrow(schema.empty_table())
        paths = [self._path(key) for key in keys]
        if not self._store:
            literal = ["".join(f"[{c}]" if c in "*?[" else c for c in path) for path in paths]
            if schema is None:
                return db.read_parquet(literal, hive_partitioning=False)
            # `union_by_name` would open every file once more for each query.
            return db.sql(
                f"FROM read_parquet([{', '.join(map(sql_literal, literal))}], "
                f"hive_partitioning = false, schema = {_columns_by_name(db, schema)})"
            )
        from pyarrow import dataset  # Slow to import, and only S3 needs it.

        with self.storage_errors():
            files = dataset.dataset(paths, schema=schema, filesystem=self._fs)
            rows = db.from_arrow(files)
        # Arrow reads a UUID as bytes.
        uuids = [f'"{f.name}"::UUID AS "{f.name}"' for f in files.schema if f.type == pa.binary(16)]
        return rows.project(f"* REPLACE ({', '.join(uuids)})") if uuids else rows


def _columns_by_name(db: duckdb.DuckDBPyConnection, schema: pa.Schema) -> str:
    types = db.from_arrow(schema.empty_table()).types
    columns = (
        f"'{name}': {{name: '{name}', type: {sql_literal(str(kind))}, default_value: NULL}}"
        for name, kind in zip(schema.names, types, strict=True)
    )
    return f"MAP {{{', '.join(columns)}}}"
