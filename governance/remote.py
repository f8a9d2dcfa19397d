"""The base of commands that talk to a running Charter."""

import os
from contextlib import closing
from typing import Any

import httpx
from django.core.management.base import BaseCommand, CommandError

from charter_client.api import Api, ProblemError, UnavailableError

DEFAULT_URL = "http://127.0.0.1:8000"


class RemoteCommand(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {"--version", "--settings", "--pythonpath", "--verbosity"}

    @property
    def url(self) -> str:
        return os.environ.get("CHARTER_URL", DEFAULT_URL).strip().rstrip("/")

    def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Ask /api/v1/ for JSON, turning any failure into a `CommandError`."""
        token = os.environ.get("CHARTER_TOKEN", "").strip()
        if not token:
            raise CommandError("Set CHARTER_TOKEN to an API token, from the Tokens page.")
        try:
            with closing(Api(self.url, token, timeout=120)) as api:
                response = api.send(method, path, **options)
                response.json()
        except ProblemError as error:
            raise CommandError(str(error)) from error
        except (UnavailableError, ValueError, httpx.InvalidURL) as error:
            raise CommandError(
                f"Cannot reach Charter at {self.url} (CHARTER_URL): {error}"
            ) from error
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
        if reply["by_words_alone"]:
            self.stdout.write("The server has no embedding model: the checks compared words alone.")
