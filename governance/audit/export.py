"""The audit log as CSV."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from governance.models import AuditEvent

COLUMNS = ("id", "at", "actor", "token", "action", "target", "details")
JSON = json.JSONEncoder(ensure_ascii=False)
BATCH = 1_000
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def csv_chunks(events: QuerySet[AuditEvent]) -> Iterator[bytes]:
    """Newest first, a query a batch, so that a slow download holds no cursor open."""
    # Excel reads a file without the BOM in a legacy encoding.
    yield codecs.BOM_UTF8 + _lines([COLUMNS])
    events = remaining = events.order_by("-pk").values_list(*COLUMNS)
    while batch := list(remaining[:BATCH]):
        yield _lines(map(_cells, batch))
        remaining = events.filter(pk__lt=batch[-1][0])


def _cells(row: Sequence[Any]) -> list[str]:
    pk, at, *texts, details = row
    return [str(pk), at.isoformat(), *map(_inert, texts), JSON.encode(details)]


def _inert(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def _lines(rows: Iterable[Sequence[str]]) -> bytes:
    buffer = io.StringIO()
    # Quoted throughout, for spreadsheets that also split on a semicolon or a tab.
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(rows)
    return buffer.getvalue().encode()
