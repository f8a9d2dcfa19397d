"""From an uploaded file to cases."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from django.core.files import File

from governance.errors import InvalidError, TooLargeError
from governance.roles import Actor, Permission
from rules.cases.shapes import MAX_CASES
from rules.cases.uploads.objects import Rows, read_json_lines
from rules.cases.uploads.promptfoo import read_promptfoo
from rules.cases.uploads.table import find_header, read_table
from rules.cases.writing import add_cases
from rules.formats.decoding import decode
from rules.formats.errors import FormatError
from rules.models import Prompt

MAX_BYTES = 5 * 1024 * 1024
MAX_CONTENT_CHARS = 2 * MAX_BYTES
TABLES, JSON_LINES, YAML = (".csv", ".tsv", ".txt"), (".jsonl", ".ndjson"), (".yaml", ".yml")


@dataclass(frozen=True)
class Uploaded:
    added: int
    skipped: int
    ignored_columns: list[str]


def upload_cases(
    *,
    actor: Actor,
    prompt: Prompt,
    file: File,
    rules: Sequence[str] = (),
    message_variable: str = "",
) -> Uploaded:
    """Add all of a file's cases or none. Those that name no rule get `rules`."""
    actor.require(Permission.AUTHOR)
    if file.size > MAX_BYTES:
        raise TooLargeError(f"A file of cases holds {MAX_BYTES // 2**20} MB at most. Divide it.")
    try:
        found, ignored = _read(file, message_variable)
        rows = _gathered(found, list(rules))
    except FormatError as error:
        raise InvalidError(str(error), field="file") from error
    return Uploaded(*add_cases(actor=actor, prompt=prompt, rows=rows), ignored)


def _read(file: File, message_variable: str) -> tuple[Rows, list[str]]:
    ending = PurePath(file.name or "").suffix.lower()
    if ending not in TABLES + JSON_LINES + YAML:
        raise FormatError(
            "The file's name must end in .csv, .tsv, .jsonl or .yaml. "
            "From a spreadsheet, save it as “CSV UTF-8”."
        )
    text = decode(file.read())
    if ending in JSON_LINES:
        return read_json_lines(text), []
    if ending in YAML:
        return read_promptfoo(text, message_variable), []
    header = find_header(text)
    return read_table(text, header), header.ignored


def _gathered(found: Rows, rules: list[str]) -> dict[str, dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    size = 0
    for place, fields in found:
        rows[place] = row = fields | {"rules": fields.get("rules") or rules}
        if not (row["rules"] or row.get("assertions")):
            raise FormatError(f"{place} has no “rules” and no assertions, so it checks nothing.")
        # Defaults are copied into every case, so a small file can stand for a great deal.
        size += len(json.dumps(row, ensure_ascii=False))
        if len(rows) > MAX_CASES or size > MAX_CONTENT_CHARS:
            raise FormatError(
                f"An upload holds {MAX_CASES:,} cases and {MAX_CONTENT_CHARS:,} characters at most."
            )
    if not rows:
        raise FormatError("The file holds no cases.")
    return rows
