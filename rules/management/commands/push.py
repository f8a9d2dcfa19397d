import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.core.management.base import CommandError, CommandParser

from governance.remote import RemoteCommand
from rules.formats.errors import FormatError
from rules.formats.folder import read_folder


class Command(RemoteCommand):
    help = "Propose the edits made in an exported folder as one change."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="what `charter export` wrote")
        parser.add_argument(
            "--source",
            metavar="NAME",
            help="what tells this folder's pushes from others' (default: its full path)",
        )

    def handle(self, *args: Any, folder: Path, source: str | None, **options: Any) -> None:
        try:
            contents = read_folder(folder)
        except FormatError as error:
            raise CommandError(error) from error
        manifest = contents.manifest
        # A new export starts afresh: it holds nothing of the pushes before it.
        export = source or folder.resolve(), manifest.base, manifest.release
        proposal = {
            "source": hashlib.sha256(ascii(export).encode()).hexdigest(),
            "base": manifest.base,
            "release": manifest.release,
            "catalogue": contents.catalogue.to_data(),
        }
        reply = self.call("POST", f"prompts/{quote(manifest.prompt, safe='')}/push", json=proposal)
        self.report_change(reply.json())
