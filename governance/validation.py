"""Django's validators, inside write functions."""

from collections.abc import Callable
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model

from governance.errors import InvalidError

T = TypeVar("T")


def validated(value: T, validator: Callable[[T], None], *, field: str) -> T:
    try:
        validator(value)
    except ValidationError as error:
        raise InvalidError(" ".join(error.messages), field=field) from error
    return value


def save_valid(row: Model) -> None:
    """Save a row whose fields pass their validators, or refuse the first that does not."""
    try:
        row.clean_fields()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise InvalidError(f"{field.capitalize()}: {messages[0]}", field=field) from None
    row.save()
