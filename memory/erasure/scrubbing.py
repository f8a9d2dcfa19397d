"""Clearing deleted text out of SQLite's write-ahead log, where it stays until that is truncated."""

from django.db import connection

from memory.models import Subject

READER_WAIT_MS = 500
"""Short, because writers wait too."""


def scrub_if_due() -> None:
    due = list(Subject.objects.filter(scrub_due=True).values_list("pk", "erased_through"))
    if due and _truncate_log():
        for pk, erased_through in due:
            # A subject that had more erased in the meantime stays due.
            Subject.objects.filter(pk=pk, erased_through=erased_through).update(scrub_due=False)


def _truncate_log() -> bool:
    """Whether it worked. A long reader holds the log, and it must then be tried again."""
    if connection.vendor != "sqlite":
        return True
    if connection.in_atomic_block:
        return False
    patience = _pragma("busy_timeout")
    _pragma(f"busy_timeout = {READER_WAIT_MS}")
    try:
        return not _pragma("wal_checkpoint(TRUNCATE)")
    finally:
        _pragma(f"busy_timeout = {patience}")


def _pragma(statement: str) -> int:
    with connection.cursor() as cursor:
        return cursor.execute(f"PRAGMA {statement}").fetchone()[0]
