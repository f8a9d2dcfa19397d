from argparse import ArgumentParser
from typing import Any

from governance.accounts.operator import recovery_link
from governance.management.host import HostCommand


class Command(HostCommand):
    help = "Print a single-use link, good for an hour, at which a user sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")

    def handle(self, *, user: str, **options: Any) -> str:
        return recovery_link(user)
