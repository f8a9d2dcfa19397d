"""A copy of the embedded database to go back to, should a migration fail."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from governance.backups import schema

logger = logging.getLogger(__name__)


@contextmanager
def copy_kept_until_migrated() -> Iterator[None]:
    # A restore migrates inside its own transaction, which undoes a failure.
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    database = Path(connection.settings_dict["NAME"])
    applied = schema.applied()
    copy = None
    if applied and _has_pending():
        # Numbered, so that a second try does not replace the copy from before the first.
        copy = database.with_name(f"{database.name}.before-migration-{len(applied)}")
        _copy_to(copy)
    try:
        yield
    except BaseException:
        if copy:
            logger.error("The migration failed. The database as it was before is %s", copy)
        raise
    # Erasures do not reach a copy, so none may stay. But one made by a later release is needed.
    copies = list(database.parent.glob(f"{database.name}.before-migration-*"))
    if copies and not _has_pending() and not schema.unknown(applied):
        for each in copies:
            each.unlink(missing_ok=True)


def _has_pending() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _copy_to(copy: Path) -> None:
    draft = copy.with_name(f"{copy.name}.part")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(draft)])
        draft.replace(copy)
    finally:
        draft.unlink(missing_ok=True)
