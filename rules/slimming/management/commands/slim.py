import time
from argparse import ArgumentParser
from typing import Any
from urllib.parse import quote

from django.core.management.base import CommandError

from governance.remote import RemoteCommand

POLL_SECONDS = 0.5


class Command(RemoteCommand):
    help = "Propose moving a prompt's rules out of the resident text, and wait for the proposal."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("prompt")
        parser.add_argument("--target", type=int, help="resident characters; by default 5000")
        parser.add_argument("--drafts", action="store_true", help="ask the language model too")
        parser.add_argument("--wait", type=float, default=600, help="seconds; by default 600")

    def handle(self, *args: Any, prompt: str, wait: float, **options: Any) -> None:
        body = {name: options[name] for name in ("target", "drafts") if options[name] is not None}
        change = self.call("POST", f"prompts/{quote(prompt, safe='')}/slim", json=body).json()
        path, deadline = f"changes/{change['id']}", time.monotonic() + wait
        while any(blocker["code"] == "checking" for blocker in change["blockers"]):
            if time.monotonic() >= deadline:
                raise CommandError(f"It is not ready yet. Follow it at {change['url']}")
            time.sleep(POLL_SECONDS)
            change = self.call("GET", path).json()
        for comment in self.call("GET", f"{path}/comments").json()["results"]:
            self.stdout.write(comment["text"])
        if change["state"] == "open":
            self.report_change(change)
