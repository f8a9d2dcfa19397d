from argparse import ArgumentParser
from typing import Any

from governance.accounts.operator import recovery_link
from governance.management.host import HostCommand


class Command(HostCommand):
    help = "Print a single-use link, good for an hour, at which a user sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument(
            "--remove-second-factor", action="store_true", help="for a lost phone and codes"
        )

    def handle(self, *, user: str, remove_second_factor: bool, **options: Any) -> str:
        return recovery_link(user, remove_second_factor=remove_second_factor)
