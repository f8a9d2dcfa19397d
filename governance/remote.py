"""The base of commands that talk to a running Charter."""

import os
from typing import Any

import httpx
from django.core.management.base import BaseCommand, CommandError

DEFAULT_URL = "http://127.0.0.1:8000"


class RemoteCommand(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {"--version", "--settings", "--pythonpath", "--verbosity"}

    @property
    def url(self) -> str:
        return os.environ.get("CHARTER_URL", DEFAULT_URL).strip().rstrip("/")

    def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Send one request under /api/v1/, turning any failure into a `CommandError`."""
        token = os.environ.get("CHARTER_TOKEN", "").strip()
        if not (token and token.isascii() and token.isprintable()):
            raise CommandError("Set CHARTER_TOKEN to an API token, from the Tokens page.")
        try:
            response = httpx.request(
                method,
                f"{self.url}/api/v1/{path}",
                headers={"Authorization": f"Bearer {token}"},
                timeout=120,
                **options,
            )
        except (httpx.TransportError, httpx.InvalidURL) as error:
            raise CommandError(f"Cannot reach {self.url} (CHARTER_URL): {error}") from error
        media_type = response.headers.get("Content-Type", "")
        if media_type.startswith("application/problem+json"):
            raise CommandError(response.json()["detail"])
        if not response.is_success or media_type.startswith("text/html"):
            raise CommandError(f"{self.url} answered {response.status_code}, and not as Charter.")
        return response

    def report_change(self, reply: dict[str, Any]) -> None:
        if reply.get("unchanged"):
            self.stdout.write("Nothing to propose: the prompt is already like this.")
            return
        resident = reply["resident"]
        self.stdout.write(f"Change {reply['id']}: {reply['url']}")
        self.stdout.write(
            f"Resident: {resident['before']:,} -> {resident['after']:,} "
            f"of {resident['budget']:,} characters"
        )
        for blocker in reply["blockers"]:
            self.stdout.write(f"- {blocker['message']}")
