from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.core.management.base import CommandError

from governance.remote import RemoteCommand


class Command(RemoteCommand):
    help = "Split a prompt file into rules and propose them as a change."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="text, Markdown or a rule file")
        parser.add_argument("--prompt", required=True, help="its name; created if missing")

    def handle(self, *args: Any, file: Path, prompt: str, **options: Any) -> None:
        try:
            upload = {"file": (file.name, file.read_bytes())}
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        path = f"prompts/{quote(prompt, safe='')}/import"
        self.report_change(self.call("POST", path, files=upload).json())
