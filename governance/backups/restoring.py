"""Putting a backup in the place of the database, whole or not at all."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, OperationalError, connection
from django.utils import timezone

from governance.audit.log import record_system
from governance.backups import archive, database, records, revocations, rows, schema
from governance.backups.archive import Manifest, Reader
from governance.backups.saving import back_up
from governance.backups.secret_key import adopting, key_check, key_for
from governance.backups.slots import erasers
from governance.errors import ConflictError, InvalidError
from governance.models import Tenant

DISCARD = "To replace its data and keep no copy, pass --discard."


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    erasures: int
    revoked: revocations.Outcome
    had_records: bool
    replaced: Path | None
    """A backup of what the database held before, if it held anything."""


def restore(path: Path, *, discard: bool = False) -> Restored:
    with archive.reading(path) as backup, database.sole_use():
        manifest = backup.manifest
        if schema.unknown(manifest.migrations):
            raise InvalidError(f"This backup needs Charter {manifest.version} or later.")
        key, had_records = key_for(backup), records.exist()
        replaced = _set_aside(path, manifest) if not discard and _holds_data() else None
        # The key changes as late as it can, and changes back if the commit fails.
        with ExitStack() as until_committed, database.all_or_nothing():
            _load(backup)
            call_command("migrate", verbosity=0, skip_checks=True)
            until_committed.enter_context(adopting(key))
            erasures = sum(erase_again() for erase_again in erasers)
            revoked = revocations.repeat_since(manifest.made_at)
            for tenant in Tenant.objects.all():
                record_system(tenant.pk, "backup.restored", tenant, made_at=manifest.made_at)
        # It needs room for a second copy, and the restore stands without it.
        with suppress(OperationalError):
            database.compact()
    return Restored(manifest, erasures, revoked, had_records, replaced)


def _holds_data() -> bool:
    if Tenant._meta.db_table in connection.introspection.table_names():
        return Tenant.objects.exists()
    # Another Django project's, whose users and sessions are in tables of the same names.
    if clashing := schema.own_tables():
        raise ConflictError(f"The database is not Charter's, but has {clashing[0]}. {DISCARD}")
    return False


def _set_aside(path: Path, manifest: Manifest) -> Path:
    """Beside the operator's backups: a copy in the data folder would outlast later erasures."""
    if manifest.key_check != key_check():
        raise ConflictError(f"The database holds an installation with another key. {DISCARD}")
    aside = path.with_name(f"{path.stem}.replaced-{timezone.now():%Y%m%dT%H%M%S.%f}{path.suffix}")
    try:
        back_up(aside)
    except (ConflictError, OSError) as error:
        raise ConflictError(f"The database cannot be kept as {aside}: {error} {DISCARD}") from None
    return aside


def _load(backup: Reader) -> None:
    manifest = backup.manifest
    models = schema.models_at(manifest.migrations)
    for label, table in manifest.tables.items():
        if label not in models or set(table.columns) != set(rows.columns(models[label])):
            raise InvalidError(f"The backup's {label} does not match this release's migrations.")
    schema.rebuild(manifest.migrations)
    # This also defers again the foreign keys that PostgreSQL's migrations left immediate.
    connection.check_constraints()
    for label, table in manifest.tables.items():
        try:
            rows.load(models[label], table.columns, backup.rows(label))
        except DataError as error:
            raise InvalidError(f"This database cannot hold a row of {label}: {error}") from None
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
