"""The folder that holds an installation's own files."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.exceptions import ImproperlyConfigured


def make_data_folder(folder: Path) -> None:
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ImproperlyConfigured(f"CHARTER_DATA_DIR must be a folder you can write to: {folder}")


def generated_secret(folder: Path) -> str:
    """The installation's secret key, made on first use."""
    path = folder / "secret-key"
    if not path.exists():
        with NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            # A link fails if the name is taken, so processes that start together agree.
            with suppress(FileExistsError):
                path.hardlink_to(draft.name)
    return path.read_text().strip()
