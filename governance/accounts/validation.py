from django.core.exceptions import ValidationError
from django.db.models import Model

from governance.errors import InvalidError


def save_valid(row: Model) -> None:
    """Save a row whose fields pass their validators, or refuse the first that does not."""
    try:
        row.clean_fields()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise InvalidError(f"{field.capitalize()}: {messages[0]}", field=field) from None
    row.save()
