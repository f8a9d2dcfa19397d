"""Cases as JSON Lines: one object to a line, with the fields that the API takes."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from rest_framework.exceptions import ParseError

from governance.api.parsers import StrictJSONParser
from rules.formats.errors import FormatError

Rows = Iterator[tuple[str, dict[str, Any]]]
"""Each case's place in its file, and its fields."""


def json_object(text: str, place: str) -> dict[str, Any]:
    try:
        return StrictJSONParser().parse(BytesIO(text.encode()))
    except ParseError as error:
        # The parser counts lines from the start of this text, and so would always say line 1.
        cause = re.sub(r": line 1 (column \d+) .*", r" at \1.", str(error.detail))
        raise FormatError(f"{place} must be one JSON object. {cause}") from error


def read_json_lines(text: str) -> Rows:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            yield f"Line {number}", json_object(line, f"Line {number}")
