from collections.abc import Callable
from typing import TypeVar

from django.core.exceptions import ValidationError

from governance.errors import InvalidError

T = TypeVar("T")


def validated(value: T, validator: Callable[[T], None], *, field: str) -> T:
    """Run one of Django's validators inside a write function."""
    try:
        validator(value)
    except ValidationError as error:
        raise InvalidError(" ".join(error.messages), field=field) from error
    return value
