from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection

from governance.backups.migration_copy import copy_kept_until_migrated
from governance.jobs.broker import create_broker
from governance.management.errors import plain_errors

LOCK = int.from_bytes(b"charter")


class Command(migrate.Command):
    help = "Bring the database up to date, and make the cache table and the embedded broker."

    @plain_errors()
    def handle(self, *args: Any, **options: Any) -> None:
        if options["plan"] or options["check_unapplied"]:
            super().handle(*args, **options)
            return
        with _one_node_at_a_time(), copy_kept_until_migrated():
            super().handle(*args, **options)
            call_command("createcachetable", database=options["database"], verbosity=0)
            create_broker()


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
