"""The folder that holds an installation's own files."""

import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile


def generated_secret(folder: Path) -> str:
    """The installation's secret key, made on first use."""
    path = folder / "secret-key"
    if not path.exists():
        with NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            # A link fails if the name is taken, so processes that start together agree.
            with suppress(FileExistsError):
                path.hardlink_to(draft.name)
    return path.read_text()
