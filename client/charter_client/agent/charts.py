"""Charts that the model chooses and code draws: fenced `chart` blocks of JSON in an answer."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

TYPES = ("bar", "line", "pie")
BLOCK = re.compile(r"^```chart[ \t]*\r?\n(.*?)(?:^```[ \t\r]*$|\Z)", re.DOTALL | re.MULTILINE)


class ChartError(ValueError):
    """A chart block is not valid. The message suits sending back to the model."""


@dataclass(frozen=True)
class Chart:
    type: str
    title: str
    labels: list[str]
    series: dict[str, list[float | None]]
    """Each series' name, and its value at each label."""


def split_charts(answer: str) -> list[str | Chart]:
    """The answer's passages and charts, in order."""
    pieces = BLOCK.split(answer)
    parts = [_chart(piece) if index % 2 else piece.strip() for index, piece in enumerate(pieces)]
    return [part for part in parts if part]


def _chart(text: str) -> Chart:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ChartError(f"A chart block is not JSON: {error}") from error
    if not isinstance(data, dict) or data.get("type") not in TYPES:
        raise ChartError(f"A chart is an object whose `type` is one of: {', '.join(TYPES)}.")
    title, labels, series = data.get("title", ""), data.get("labels"), data.get("series")
    if not (isinstance(labels, list) and all(isinstance(t, str) for t in [title, *labels])):
        raise ChartError("A chart's `title` is text, and its `labels` a list of texts.")
    if not (isinstance(series, dict) and series):
        raise ChartError("A chart's `series` maps each name to a list of numbers.")
    for name, values in series.items():
        if not (isinstance(values, list) and len(values) == len(labels)):
            raise ChartError(f"The series {name!r} needs one value for each label.")
        if not all(map(_is_value, values)):
            raise ChartError(f"The series {name!r} may hold only numbers and null.")
    return Chart(data["type"], title, labels, series)


def _is_value(value: Any) -> bool:
    return value is None or type(value) is int or (type(value) is float and math.isfinite(value))
