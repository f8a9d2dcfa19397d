"""The record of erasures, kept outside the database so that a restore cannot undo them."""

import json
import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, storages

from governance.errors import CharterError, ConflictError

FOLDER = "erasures"

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One erasure, in keyed hashes and random ids alone."""

    tenant: int
    subject: str
    at: str
    everything: bool = False
    files: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """If there are any, only these go: from `files`, or else from every file."""


class LedgerError(CharterError):
    status = 503


def append(entry: Entry) -> None:
    # A file each, because object stores cannot append.
    name = f"{FOLDER}/{entry.at[:10]}-{secrets.token_hex(8)}.json"
    try:
        _save(name, json.dumps(asdict(entry)).encode())
    except Exception as error:  # A store passes on its own library's errors, with no common base.
        logger.exception("The ledger of erasures cannot be written")
        raise LedgerError(
            "Nothing was erased, because the record of erasures cannot be written just now. "
            "Try again shortly."
        ) from error


def _save(name: str, content: bytes) -> None:
    storage = storages["records"]
    try:
        storage.save(name, ContentFile(content))
        if isinstance(storage, FileSystemStorage):
            # Or a power cut could keep the erasure and lose its entry.
            with storage.open(name) as file:
                os.fsync(file.fileno())
    except OSError:
        # A full disk leaves the start of a file, which would stop every later restore.
        with suppress(OSError):
            storage.delete(name)
        raise


def entries() -> list[Entry]:
    """Oldest first."""
    return sorted(_read_all(), key=lambda entry: entry.at)


def _read_all() -> Iterator[Entry]:
    storage = storages["records"]
    names: list[str] = []
    with suppress(FileNotFoundError):
        _, names = storage.listdir(FOLDER)
    for name in names:
        with storage.open(f"{FOLDER}/{name}") as file:
            content = file.read()
        try:
            # An empty one is from a process killed before its erasure was acknowledged.
            if content:
                yield Entry(**json.loads(content))
        except (TypeError, ValueError):
            raise ConflictError(
                f"{FOLDER}/{name} is not a ledger entry. Repair it, or move it away."
            ) from None
