"""Fields typed by hand, checked and converted into the catalogue's values."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from rules.formats.errors import FormatError
from rules.formats.limits import KEY, MAX_KEY_CHARS

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T", bound="DataclassInstance")

WHITE_SPACE_FIELDS = ("gap", "tag_gap", "opening", "ending")

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def build(kind: type[T], data: Mapping[str, Any]) -> T:
    names = [field.name for field in fields(kind)]
    if unknown := [name for name in data if name not in names]:
        raise FormatError(f"There is no field “{unknown[0]}”. Use one of: {', '.join(names)}.")
    try:
        record = _adapter(kind).validate_python(data)
    except ValidationError as error:
        fault = error.errors()[0]
        expected = fault["msg"].replace("tuple", "list")
        raise FormatError(f"{'.'.join(map(str, fault['loc']))}: {expected}.") from error
    if "key" in data and not KEY.fullmatch(data["key"]):
        raise FormatError(
            f"“{data['key']}” cannot be a key. Use up to {MAX_KEY_CHARS} letters, digits, "
            "dots, dashes and underscores, starting with a letter or digit."
        )
    for name in WHITE_SPACE_FIELDS:
        if (data.get(name) or "").strip():
            raise FormatError(f'{name}: Give only white space, in double quotes, such as "\\n".')
    return record
