"""The backup file: a ZIP archive with a manifest and one JSON Lines member for each model."""

import json
import os
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from io import TextIOWrapper
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from pydantic import BaseModel

from governance.errors import InvalidError

FORMAT = 1
MANIFEST = "manifest.json"
SECRET_KEY = "secret-key"
# `zipfile` has no error of its own for much of what a changed byte can do.
DAMAGE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error)


class Table(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: int = FORMAT
    version: str
    made_at: datetime
    key_check: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]


class Writer:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive

    def add_rows(self, label: str, rows: Iterable[Sequence[Any]]) -> int:
        encode = json.JSONEncoder(separators=(",", ":"), default=_as_text).encode
        count = 0
        member = self._archive.open(_member(label), "w", force_zip64=True)
        with TextIOWrapper(member, encoding="ascii") as lines:
            for row in rows:
                lines.write(encode(row) + "\n")
                count += 1
        return count

    def finish(self, manifest: Manifest, secret_key: str | None) -> None:
        if secret_key:
            self._archive.writestr(SECRET_KEY, secret_key)
        self._archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))


class Reader:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        content = json.loads(archive.read(MANIFEST))
        if isinstance(content, dict) and content.get("format", FORMAT) != FORMAT:
            raise InvalidError("This backup is in the format of a later release of Charter.")
        self.manifest = Manifest.model_validate(content)
        names = set(archive.namelist())
        if archive.testzip() or not names.issuperset(map(_member, self.manifest.tables)):
            raise BadZipFile
        self.secret_key = archive.read(SECRET_KEY).decode() if SECRET_KEY in names else None

    def rows(self, label: str) -> Iterator[list[Any]]:
        with self._archive.open(_member(label)) as member:
            yield from map(json.loads, member)


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """The file appears whole or not at all, and only its owner can read it."""
    if path.exists() and not _may_replace(path):
        raise InvalidError(f"{path} exists and is not a backup. Name another file.")
    with NamedTemporaryFile(dir=path.parent, prefix=".charter-", delete=False) as draft:
        try:
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                yield Writer(archive)
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    """Every checksum is verified before the block begins."""
    with path.open("rb") as file:
        try:
            reader = Reader(ZipFile(file))
        except DAMAGE:
            raise InvalidError(f"{path} is damaged, cut short or not a Charter backup.") from None
        yield reader


def _may_replace(path: Path) -> bool:
    """An earlier backup, or an empty file as `mktemp` leaves one."""
    if not path.is_file():
        return False
    if not is_zipfile(path):
        return path.stat().st_size == 0
    with ZipFile(path) as archive:
        return MANIFEST in archive.namelist()


def _as_text(value: Any) -> str:
    """For what JSON has no type for, in the form that its field's `to_python` reads."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _member(label: str) -> str:
    return f"tables/{label}.jsonl"
