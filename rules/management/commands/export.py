from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.core.management.base import CommandError, CommandParser

from charter_client.catalogue import Catalogue
from governance.remote import RemoteCommand
from rules.formats.errors import FormatError
from rules.formats.folder import Folder, Manifest, write_folder


class Command(RemoteCommand):
    help = "Write a prompt to a folder, one file per rule, replacing an earlier export."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("prompt", metavar="PROMPT", help="its name")
        parser.add_argument("folder", metavar="DIR", type=Path, help="created if missing")

    def handle(self, *args: Any, prompt: str, folder: Path, **options: Any) -> None:
        reply = self.call("GET", f"prompts/{quote(prompt, safe='')}/catalogue").json()
        manifest = Manifest(prompt=prompt, release=reply["release"] or 0, base=reply["fingerprint"])
        catalogue = Catalogue.from_data(reply["catalogue"])
        try:
            saved = write_folder(folder, Folder(manifest, catalogue))
        except FormatError as error:
            raise CommandError(error) from error
        release = f"release {manifest.release}" if manifest.release else "no release yet"
        self.stdout.write(f"Wrote {prompt} ({release}) to {folder}.")
        if saved:
            self.stdout.write(f"The folder had been edited. The files replaced are in {saved}.")
