from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

MAX_NESTING = 64


class StrictJSONParser(JSONParser):
    """Refuses JSON that parses but that a database cannot store."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            data = super().parse(stream, media_type, parser_context)
            _check(data, MAX_NESTING)
        except RecursionError:
            raise ParseError(f"JSON may nest {MAX_NESTING} levels at most.") from None
        except UnicodeEncodeError:
            raise ParseError("Text cannot hold half of a surrogate pair.") from None
        if not isinstance(data, dict):
            raise ParseError("Send a JSON object.")
        return data


def _check(value: Any, levels: int) -> None:
    if isinstance(value, str):
        if b"\0" in value.encode():
            raise ParseError("Text cannot hold a NUL character.")
    elif isinstance(value, float) and value in (float("inf"), float("-inf")):
        raise ParseError("A number is too large.")
    elif isinstance(value, dict | list):
        if not levels:
            raise RecursionError
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(inner, levels - 1)
