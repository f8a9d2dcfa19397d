"""Clearing deleted text out of SQLite's own files.

Deleted rows stay in the write-ahead log until it is truncated. `secure_delete` zeroes them in the
database, but not the copies that SQLite left in a page when it moved them; only VACUUM does.
"""

import time

from django.db import OperationalError, connection

from memory.models import Subject

PROMPT_VACUUM_BYTES = 256 * 1024 * 1024
"""Writes wait for a VACUUM, so a larger database gets one only at night."""
READER_WAIT_MS = 500
QUICK_SECONDS = 0.5
REST = 3
"""A scrub that was not quick is followed by this many times as long for writers."""

_resting_until = 0.0


def scrub_if_due() -> None:
    global _resting_until
    due = list(Subject.objects.filter(scrub_due=True).values_list("pk", "erased_through"))
    if not due:
        return
    began = time.monotonic()
    if began < _resting_until:
        # Truncating the log is quick, and takes all but the stray copies.
        scrub(vacuum_up_to=0)
    elif scrub(PROMPT_VACUUM_BYTES):
        for pk, erased_through in due:
            # A subject that had more erased in the meantime stays due.
            Subject.objects.filter(pk=pk, erased_through=erased_through).update(scrub_due=False)
        if (took := time.monotonic() - began) > QUICK_SECONDS:
            _resting_until = time.monotonic() + REST * took


def scrub(vacuum_up_to: float) -> bool:
    """Whether it worked. A long reader holds the log, and it must then be tried again."""
    if connection.vendor != "sqlite":
        return True
    if connection.in_atomic_block:
        return False
    patience = _pragma("busy_timeout")
    _pragma(f"busy_timeout = {READER_WAIT_MS}")
    try:
        # Asked first, since each VACUUM would add the whole database to a log that is held.
        if _pragma("wal_checkpoint(TRUNCATE)"):
            return False
        if _pragma("page_count") * _pragma("page_size") <= vacuum_up_to:
            with connection.cursor() as cursor:
                cursor.execute("VACUUM")
        return not _pragma("wal_checkpoint(TRUNCATE)")
    except OperationalError as error:
        if "locked" not in str(error):
            raise
        return False
    finally:
        _pragma(f"busy_timeout = {patience}")


def _pragma(statement: str) -> int:
    with connection.cursor() as cursor:
        return cursor.execute(f"PRAGMA {statement}").fetchone()[0]
