from argparse import ArgumentParser
from typing import Any

from governance.accounts.operator import issue_host_token
from governance.management.host import HostCommand
from governance.roles import Role


class Command(HostCommand):
    help = "Print a new API token, making its tenant and member if they are missing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--tenant", required=True)
        parser.add_argument("--user", required=True, help="the token's owner")
        parser.add_argument("--role", required=True, choices=Role.values)

    def handle(self, *, tenant: str, user: str, role: str, **options: Any) -> str:
        return issue_host_token(tenant, user, role)
