"""One environment or release of one prompt, kept current, with its last good copy on disk."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from charter_client.api import Api, CharterError, ProblemError, UnavailableError, segment
from charter_client.bundle_format import BundleError, read_bundle
from charter_client.files import write_atomically
from charter_client.tracing import TracedBundle

logger = logging.getLogger(__name__)


class Subscription:
    def __init__(
        self,
        api: Api,
        prompt: str,
        query: dict[str, str | int],
        copy: Path,
        build: Callable[[Mapping[str, Any]], TracedBundle],
    ) -> None:
        self._api = api
        self._prompt = prompt
        self._path = f"prompts/{segment(prompt)}/bundle"
        self._query = query
        self._copy = copy
        self._build = build
        self._etag = ""
        self._fetching = threading.Lock()
        self.bundle: TracedBundle | None = None
        self.error: CharterError | BundleError = UnavailableError("No bundle was fetched yet.")
        """Why there is no bundle, when there is none."""
        self.used_at = time.monotonic()

    def start(self, pulled: list[Path]) -> None:
        """Fetch; in an outage, take the newest of the last good copy and the pulled bundles."""
        self.refresh()
        if self.bundle or isinstance(self.error, ProblemError):
            return
        files = [file for file in (self._copy, *pulled) if file.is_file()]
        for file in sorted(files, key=lambda file: file.stat().st_mtime, reverse=True):
            try:
                bundle = self._build(read_bundle(file.read_bytes()))
            except (OSError, BundleError) as error:
                logger.warning("%s cannot serve as a fallback: %s", file, error)
                continue
            wanted = self._query.get("release", bundle.release)
            if (bundle.prompt, bundle.release) == (self._prompt, wanted):
                logger.warning("Serving release %s of %s as a fallback.", wanted, self._prompt)
                bundle.fallback = True
                self.bundle = bundle.prepare()
                return

    def refresh(self) -> None:
        try:
            with self._fetching:
                self._fetch()
        except (CharterError, BundleError) as error:
            self.error = error
            if isinstance(error, ProblemError) and error.status == 404:
                self.bundle, self._etag = None, ""
                self._keep(None)
            elif self.bundle and not self.bundle.fallback:
                logger.warning("Keeping the last good copy of %s: %s", self._prompt, error)
                self.bundle.fallback = True

    def _fetch(self) -> None:
        headers = {"If-None-Match": self._etag} if self._etag else {}
        response = self._api.send("GET", self._path, params=self._query, headers=headers)
        if response.status_code == 304 and self.bundle:
            self.bundle.fallback = False
            return
        # Prepared before it is swapped in, so that no turn waits for the indexing.
        self.bundle = self._build(read_bundle(response.content)).prepare(download=True)
        self._etag = response.headers.get("ETag", "")
        self._keep(response.content)

    def _keep(self, raw: bytes | None) -> None:
        try:
            if raw is None:
                self._copy.unlink(missing_ok=True)
                return
            self._copy.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._copy, raw, mode=0o600)
        except OSError as error:
            logger.warning("The copy of %s on disk cannot be updated: %s", self._prompt, error)
