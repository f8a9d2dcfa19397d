from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import Error, connection

from governance.backups.secret_key import warn_of_another_key
from governance.jobs.worker import THREADS, work


class Command(BaseCommand):
    help = "Run jobs and scheduled work, beside any number of other workers."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--threads", type=int, default=THREADS, help="default: %(default)s")

    def handle(self, *, threads: int, **options: Any) -> None:
        if threads < 1:
            raise CommandError("--threads must be 1 or more.")
        # The worker waits for a database that is away, or that is yet to be migrated.
        with suppress(Error):
            warn_of_another_key()
        connection.close()
        work(threads=threads)
