from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from django.core.management import CommandError, call_command
from django.core.management.commands import migrate
from django.db import OperationalError, connection

from governance.backups.migration_copy import copy_kept_until_migrated
from governance.jobs.broker import create_broker

LOCK = int.from_bytes(b"charter")


class Command(migrate.Command):
    help = "Bring the database up to date, and make the cache table and the embedded broker."

    def handle(self, *args: Any, **options: Any) -> None:
        only_looks = options["plan"] or options["check_unapplied"]
        try:
            with _one_node_at_a_time(), nullcontext() if only_looks else copy_kept_until_migrated():
                super().handle(*args, **options)
                if not only_looks:
                    call_command("createcachetable", database=options["database"], verbosity=0)
                    create_broker()
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from None


@contextmanager
def _one_node_at_a_time() -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [LOCK])
