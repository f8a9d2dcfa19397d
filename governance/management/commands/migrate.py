from typing import Any

from django.core.management import call_command
from django.core.management.commands import migrate

from governance.jobs.broker import create_broker


class Command(migrate.Command):
    help = "Bring the database up to date, and make the cache table and the embedded broker."

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        if not (options["plan"] or options["check_unapplied"]):
            call_command("createcachetable", database=options["database"], verbosity=0)
            create_broker()
