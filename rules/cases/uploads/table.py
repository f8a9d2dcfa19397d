"""Cases as a spreadsheet saves them."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from rules.cases.assertions import KINDS
from rules.cases.uploads.objects import Rows, json_object
from rules.formats.errors import FormatError

DELIMITERS = ",;\t|"
HEADER_WITHIN = 20
SYNONYMS = {"request": "message", "question": "message", "rule": "rules", "source": "sources"}
TEXTS = ("message", "title", "entry_point")
LISTS = ("rules", "sources")
FLAGS = ("high_risk", "regression")
FIELDS = (*TEXTS, *LISTS, *FLAGS, "variables")
COLUMNS = {*FIELDS, *KINDS, *(f"not_{kind}" for kind in KINDS)}
YES, NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]

    @property
    def ignored(self) -> list[str]:
        return [name for name in self.names if name and name not in COLUMNS]


def find_header(text: str) -> Header:
    """The first row with a `message` column, split by whichever mark finds the most columns."""
    for number, line in enumerate(islice(StringIO(text), HEADER_WITHIN), start=1):
        readings = [Header(number, mark, _names(line.split(mark))) for mark in DELIMITERS]
        header = max(readings, key=lambda reading: len(COLUMNS.intersection(reading.names)))
        if "message" in header.names:
            break
    else:
        raise FormatError("The table needs a header row with a column named “message”.")
    _, cells = next(_records(line, header.delimiter, number))
    header = header._replace(names=_names(cells))
    for name in FIELDS:
        if header.names.count(name) > 1:
            raise FormatError(f"Line {number} has more than one column for “{name}”. Keep one.")
    return header


def read_table(text: str, header: Header) -> Rows:
    body = "".join(islice(StringIO(text), header.line, None))
    for number, cells in _records(body, header.delimiter, header.line + 1):
        if any(cells[len(header.names) :]):
            raise FormatError(
                f"Line {number} has more cells than the header. "
                f"Put double quotes around text that holds “{header.delimiter}”."
            )
        if any(cells) and _names(cells) != header.names:
            place = f"Line {number}"
            yield place, _fields(list(zip_longest(header.names, cells, fillvalue="")), place)


def _records(text: str, delimiter: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = first_line
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = first_line + reader.line_num
    except csv.Error as error:
        raise FormatError(
            f"Line {number} is not valid CSV: {error}. Check that its quotes are paired."
        ) from error


def _names(cells: list[str]) -> list[str]:
    """Less the empty cells that pad a header, which would swallow the end of a shifted row."""
    names = list(map(_name, cells))
    while names and not names[-1]:
        names.pop()
    return names


def _name(cell: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", cell.lower()))
    return SYNONYMS.get(name, name)


def _fields(cells: list[tuple[str, str]], place: str) -> dict[str, Any]:
    fields: dict[str, Any] = {"assertions": []}
    for name, cell in cells:
        if not cell or name not in COLUMNS:
            continue
        if name in TEXTS:
            fields[name] = cell
        elif name in LISTS:
            separator = r"[,;|\s]" if name == "rules" else r"[,;|\n]"
            fields[name] = [item.strip() for item in re.split(separator, cell) if item.strip()]
        elif name in FLAGS:
            fields[name] = _flag(cell, name, place)
        elif name == "variables":
            fields[name] = json_object(cell, f"{place}: “variables”")
        else:
            fields["assertions"].append(_assertion(name, cell, place))
    return fields


def _assertion(name: str, cell: str, place: str) -> dict[str, Any]:
    kind, negated = name.removeprefix("not_"), name.startswith("not_")
    if kind == "refusal" or (kind == "json" and not cell.startswith("{")):
        return {"kind": kind, "negated": negated == _flag(cell, name, place)}
    return {"kind": kind, "negated": negated, "value": cell.lower() if kind == "language" else cell}


def _flag(cell: str, name: str, place: str) -> bool:
    if cell.lower() not in YES + NO:
        raise FormatError(f"{place} has “{cell[:40]}” under “{name}”. Write yes or no.")
    return cell.lower() in YES
