"""What a backup, a restore and an erasure ask of the database, in each one's own terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import OperationalError, connection, transaction

from governance.errors import ConflictError

IN_USE = "The database is in use. Stop every `charter serve` and `charter worker` first."
READER_WAIT_MS = 500
"""Short, because writers wait too."""
# Monitoring and psql give their own names, and do not count.
OTHER_CONNECTIONS = """
SELECT count(*) FROM pg_stat_activity
WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'
  AND application_name = current_setting('application_name')
"""


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads see one moment and hold up no writer. `atomic` would take SQLite's write lock."""
    _execute("BEGIN DEFERRED" if _is_sqlite() else "BEGIN ISOLATION LEVEL REPEATABLE READ")
    try:
        yield
    finally:
        connection.rollback()


@contextmanager
def sole_use() -> Iterator[None]:
    """Refuse beside a running server, whose caches would outlive the rows that they came from."""
    try:
        if _is_sqlite():
            _lock_sqlite()
        elif _execute(OTHER_CONNECTIONS)[0]:
            raise ConflictError(IN_USE)
        yield
    finally:
        connection.close()


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """One transaction that may also change the schema."""
    # SQLite's schema editor needs foreign keys off, which cannot be done inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def compact() -> bool:
    """Rewrite SQLite's file without what was deleted, unless a long reader is in the way.

    The new pages are in the log until `truncate_log`, or the last connection's end, moves them.
    """
    if not truncate_log():
        return False
    if _is_sqlite():
        _execute("VACUUM")
    return True


def truncate_log() -> bool:
    """Whether it worked. A long reader holds SQLite's log, and it must then be tried again."""
    if not _is_sqlite():
        return True
    if connection.in_atomic_block:
        return False
    (patience,) = _execute("PRAGMA busy_timeout")
    _execute(f"PRAGMA busy_timeout = {READER_WAIT_MS}")
    try:
        return not _execute("PRAGMA wal_checkpoint(TRUNCATE)")[0]
    finally:
        _execute(f"PRAGMA busy_timeout = {patience}")


def _lock_sqlite() -> None:
    # Each open connection to a WAL database holds a shared lock, even while it is idle.
    _execute("PRAGMA busy_timeout = 2000")
    _execute("PRAGMA locking_mode = EXCLUSIVE")
    try:
        _execute("BEGIN EXCLUSIVE")
    except OperationalError as error:
        if "locked" not in str(error):
            raise
        raise ConflictError(IN_USE) from None
    connection.rollback()


def _is_sqlite() -> bool:
    return connection.vendor == "sqlite"


def _execute(statement: str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.description and cursor.fetchone()
