from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from governance.backups.command import FileCommand
from governance.backups.restoring import restore


class Command(FileCommand):
    help = "Replace the database with a backup, and erase again what was erased since."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--discard",
            action="store_true",
            help="replace whatever the database holds, and keep no copy of it",
        )

    def handle(self, *, file: Path, discard: bool, **options: Any) -> None:
        restored = restore(file, discard=discard)
        self.stdout.write(f"Restored the backup of {restored.manifest.made_at:%Y-%m-%d %H:%M %Z}.")
        self.stdout.write(f"Later erasures applied again from the ledger: {restored.erasures}.")
        if restored.replaced:
            self.stdout.write(f"What the database held before is backed up in {restored.replaced}")
