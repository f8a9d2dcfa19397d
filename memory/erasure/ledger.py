"""The record of erasures, kept outside the database so that a restore cannot undo them."""

import json
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from django.core.files.base import ContentFile
from django.core.files.storage import storages

FOLDER = "erasures"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One erasure, in keyed hashes and random ids alone."""

    tenant: int
    subject: str
    at: str
    everything: bool = False
    files: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def append(entry: Entry) -> None:
    # A file each, because object stores cannot append.
    name = f"{FOLDER}/{entry.at[:10]}-{secrets.token_hex(8)}.json"
    storages["records"].save(name, ContentFile(json.dumps(asdict(entry)).encode()))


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
            yield Entry(**json.load(file))
