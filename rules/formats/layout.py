"""Where things are in an exported folder."""

from pathlib import Path

MANIFEST = "charter.yaml"
SUFFIXES = {"rules": ".md", "scenarios": ".yaml", "tools": ".json"}


def folder_of(path: Path) -> Path | None:
    """The exported folder that a file is part of."""
    path = path.resolve()
    parts = (p for p in (path, *path.parents) if p.name == MANIFEST or p.name in SUFFIXES)
    return next((part.parent for part in parts if (part.parent / MANIFEST).is_file()), None)
