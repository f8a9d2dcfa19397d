import re
from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from governance.errors import TooLargeError

MAX_NESTING = 64
MAX_VALUES = 1_000_000
MARKS = b",[{"
"""Outside strings, one of these comes before each item of a list or an object."""
TOO_MANY_VALUES = re.compile(
    rb"""(?: (?: [^",[{]++ | "(?:[^"\\]++|\\.)*+" )*+ [,[{] ){%d}+""" % (MAX_VALUES + 1), re.VERBOSE
)


class StrictJSONParser(JSONParser):
    """Refuses JSON that parses but that a database cannot store."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        body = stream.read()
        # Before parsing: 32 MB of empty objects would take a gigabyte.
        if sum(map(body.count, MARKS)) > MAX_VALUES and TOO_MANY_VALUES.match(body):
            raise TooLargeError(f"JSON may hold {MAX_VALUES:,} values at most.")
        try:
            data = super().parse(BytesIO(body), media_type, parser_context)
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
