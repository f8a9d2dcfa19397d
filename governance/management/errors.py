from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import CommandError
from django.db import Error

from governance.errors import CharterError


@contextmanager
def plain_errors() -> Iterator[None]:
    """End a command with one line where the cause lies outside the code. See --traceback."""
    try:
        yield
    except CharterError as error:
        raise CommandError(error.message) from error
    except Error as error:
        raise CommandError(f"The database cannot be used: {error}") from error
