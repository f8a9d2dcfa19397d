"""The audit log as CSV."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence

from django.db.models import QuerySet

from governance.models import AuditEvent

COLUMNS = ("id", "at", "actor", "token", "action", "target", "details")
BATCH = 1_000
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def csv_chunks(events: QuerySet[AuditEvent]) -> Iterator[bytes]:
    """Newest first, a query a batch, so that a slow download holds no cursor open."""
    # Excel reads a file without the BOM in a legacy encoding.
    yield codecs.BOM_UTF8 + _lines([COLUMNS])
    events = remaining = events.order_by("-pk")
    while batch := list(remaining[:BATCH]):
        yield _lines(map(_cells, batch))
        remaining = events.filter(pk__lt=batch[-1].pk)


def _cells(event: AuditEvent) -> list[str]:
    details = json.dumps(event.details, ensure_ascii=False)
    texts = (event.actor, event.token, event.action, event.target, details)
    return [str(event.pk), event.at.isoformat(), *map(_inert, texts)]


def _inert(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def _lines(rows: Iterable[Sequence[str]]) -> bytes:
    buffer = io.StringIO()
    # Quoted throughout, for spreadsheets that also split on a semicolon or a tab.
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(rows)
    return buffer.getvalue().encode()
