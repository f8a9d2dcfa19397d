from typing import Any

from django.core.management import BaseCommand, call_command
from django.db import connection

from governance.management.errors import plain_errors
from governance.models import Tenant


class HostCommand(BaseCommand):
    """A command on the server's host, which may run before the first `charter serve`."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        with plain_errors():
            if Tenant._meta.db_table not in connection.introspection.table_names():
                call_command("migrate", verbosity=0)
            return super().execute(*args, **options)
