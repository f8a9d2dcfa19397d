from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection

from governance.errors import CharterError
from governance.models import Tenant


class HostCommand(BaseCommand):
    """A command on the server's host, which may run before the first `charter serve`."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if Tenant._meta.db_table not in connection.introspection.table_names():
                call_command("migrate", verbosity=0)
            return super().execute(*args, **options)
        except CharterError as error:
            raise CommandError(error.message) from None
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from None
