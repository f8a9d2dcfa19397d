"""Making a backup, while the server goes on."""

from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from governance.backups import archive, database, rows, schema
from governance.backups.archive import Manifest, Table
from governance.backups.secret_key import generated_key, key_check
from governance.errors import ConflictError

LEFT_OUT = {"sessions.session", "governance.invitation"}
"""Each is a way in that may have been closed or used up since."""


def back_up(path: Path) -> Manifest:
    made_at = timezone.now()
    with archive.writing(path) as backup, database.snapshot():
        migrations = schema.applied()
        if not migrations:
            raise ConflictError(
                f"There is no installation in {settings.DATABASES['default']['NAME']}. "
                "Set CHARTER_DATA_DIR and DATABASE_URL as they are for the server."
            )
        if later := schema.unknown(migrations):
            raise ConflictError(f"A later release of Charter migrated this database: {later[0]}.")
        tables = {
            label: Table(
                columns=list(rows.columns(model)), rows=backup.add_rows(label, rows.dump(model))
            )
            for label, model in schema.models_at(migrations).items()
            if label not in LEFT_OUT
        }
        manifest = Manifest(
            version=version("prompt-charter"),
            made_at=made_at,
            key_check=key_check(),
            migrations=migrations,
            tables=tables,
        )
        backup.finish(manifest, generated_key())
    return manifest
