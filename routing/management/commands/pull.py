from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.core.management.base import CommandError

from charter_client.bundle_format import BundleError, read_bundle
from charter_client.files import write_atomically
from governance.remote import RemoteCommand


class Command(RemoteCommand):
    help = "Download a prompt's released bundle, verify it and write it in one step."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("prompt")
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--environment", help="default: production")
        which.add_argument("--release", type=int)
        parser.add_argument(
            "-o", "--output", help="a file, or - for stdout; default: bundle.json, or prompt.txt"
        )
        parser.add_argument("--text", action="store_true", help="write the resident text alone")

    def handle(
        self, *args: Any, prompt: str, output: str | None, text: bool, **options: Any
    ) -> None:
        params = {n: options[n] for n in ("environment", "release") if options[n] is not None}
        raw = self.call("GET", f"prompts/{quote(prompt, safe='')}/bundle", params=params).content
        try:
            bundle = read_bundle(raw)
        except BundleError as error:
            raise CommandError(str(error)) from error
        content = bundle["resident"]["text"] if text else raw.decode()
        output = output or ("prompt.txt" if text else "bundle.json")
        if output == "-":
            self.stdout.write(content, ending="")
            return
        try:
            write_atomically(Path(output), content.encode())
        except OSError as error:
            raise CommandError(f"Cannot write {output}: {error.strerror}.") from error
        self.stdout.write(
            f"{output}: {prompt} release {bundle['release']}, {bundle['fingerprint']}"
        )
