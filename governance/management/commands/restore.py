from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from governance.backups.command import FileCommand
from governance.backups.restoring import Restored, restore

NO_RECORDS = """\
WARNING: there are no records here, so whatever was erased, revoked, deactivated or purged since
the backup is back. If anything was, copy records/ from the former data folder or set
CHARTER_S3_BUCKET as it was, and restore again before you serve."""


class Command(FileCommand):
    help = "Replace the database with a backup, and repeat later erasures and revocations."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--discard",
            action="store_true",
            help="replace whatever the database holds, and keep no copy of it",
        )

    def handle(self, *, file: Path, discard: bool, **options: Any) -> str:
        return "\n".join(_report(restore(file, discard=discard)))


def _report(restored: Restored) -> Iterator[str]:
    revoked = restored.revoked
    yield f"Restored the backup of {restored.manifest.made_at:%Y-%m-%d %H:%M %Z}."
    if restored.replaced:
        yield f"What the database held before is backed up in {restored.replaced}"
    yield f"Later erasures applied again from the ledger: {restored.erasures}."
    yield f"Later revocations, deactivations and demotions applied again: {revoked.repeated}."
    if not restored.had_records:
        yield NO_RECORDS
    if revoked.undone:
        yield "The restore has UNDONE these. Do them again, or tell those concerned:"
    for event in revoked.undone:
        # A name may hold characters that a terminal would obey.
        yield f"  {event.at:%Y-%m-%d %H:%M}  {event.tenant.slug}  {event.action}  {event.target!r}"
