from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class FormatError(ValueError):
    """A file or folder cannot be read. The message names the cause and the remedy."""


@contextmanager
def in_file(path: Path) -> Iterator[None]:
    """Name the file in any `FormatError` that the block raises."""
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from error
