"""Entries kept outside the database, from which a restore learns what happened since the backup.

Each is a JSON file of its own, because object stores cannot append.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, storages

from governance.errors import ConflictError

T = TypeVar("T")


def save(name: str, entry: dict[str, Any]) -> None:
    storage = storages["records"]
    try:
        storage.save(name, ContentFile(json.dumps(entry, default=str).encode()))
        if isinstance(storage, FileSystemStorage):
            # Or a power cut could keep the write and lose its entry.
            with storage.open(name) as file:
                os.fsync(file.fileno())
    except OSError:
        # A full disk leaves the start of a file, which would stop every later restore.
        with suppress(OSError):
            storage.delete(name)
        raise


def exist() -> bool:
    return any(_listing(""))


def read(folder: str, build: Callable[..., T], *, first_name: str = "") -> Iterator[T]:
    """What `build` makes of each entry's fields, in the order of the files' names."""
    _, names = _listing(folder)
    for name in sorted(name for name in names if name >= first_name):
        with storages["records"].open(f"{folder}/{name}") as file:
            content = file.read()
        try:
            # An empty one is from a process that was killed before it had answered.
            if content:
                yield build(**json.loads(content))
        except (TypeError, ValueError):
            message = f"{folder}/{name} is damaged. Repair it, or move it away."
            raise ConflictError(message) from None


def _listing(folder: str) -> tuple[list[str], list[str]]:
    try:
        return storages["records"].listdir(folder)
    except FileNotFoundError:
        return [], []
    except Exception as error:  # A store passes on its own library's errors, with no common base.
        raise ConflictError(f"The records cannot be read: {error}") from error
