from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from governance.management.errors import plain_errors


class FileCommand(BaseCommand):
    """Unlike a `HostCommand`, it never migrates first: it works on the database as it finds it."""

    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=lambda name: Path(name).expanduser().resolve())

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            with plain_errors():
                return super().execute(*args, **options)
        except OSError as error:
            raise CommandError(f"{options['file']}: {error.strerror or error}") from error
