"""One release of one prompt, ready to assemble turns."""

import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from charter_client.assembly import Assembler, Assembly
from charter_client.bundle_format import BundleError, read_bundle
from charter_client.catalogue import Catalogue
from charter_client.language import identifier
from charter_client.providers.requests import provider_request
from charter_client.request import Memory, Request, RequestError
from charter_client.route import Dispatcher, Route, Router
from charter_client.tools import offered_tools

MODEL_RECHECK_SECONDS = 30
NO_MEMORY = Memory()


class Bundle:
    """Build it once for a release and share it between threads: the first turn indexes it."""

    def __init__(self, data: Mapping[str, Any], *, semantic: bool = True) -> None:
        """With `semantic=False`, it matches by keyword even if the embedding model is there."""
        try:
            self.prompt: str = data["prompt"]
            self.release: int = data["release"]
            self.fingerprint: str = data["fingerprint"]
            self.resident: str = data["resident"]["text"]
            self.catalogue = Catalogue.from_data(data)
            self._has_facts: bool = data["has_facts"]
            self._model: str = data["embedding_model"] if semantic else ""
        except (KeyError, TypeError, AttributeError) as error:
            raise BundleError(f"This client cannot read the bundle: {error!r}") from error
        self.fallback = False
        """Whether this is a kept copy that the server could not be asked about."""
        self._assembler = Assembler(self.catalogue, self.resident)
        self._router = Router(self.catalogue)
        self._recheck_at = 0.0
        self._indexing = threading.Lock()

    @classmethod
    def load(cls, path: str | PathLike[str], *, semantic: bool = True) -> Self:
        """Read and verify a pulled bundle, and prepare it."""
        return cls(read_bundle(Path(path).read_bytes()), semantic=semantic).prepare(download=True)

    def prepare(self, *, download: bool = False) -> Self:
        """Do now what the first turn would wait for; `download` fetches a missing model."""
        identifier()
        self._index(download=download)
        return self

    def match(self, *, dispatcher: Dispatcher | None = None, **request: Any) -> Route:
        """The route alone. It needs no variables."""
        return self._route(_request(request), dispatcher)

    def assemble(
        self,
        *,
        memory: Memory | None = None,
        latest: "Bundle | None" = None,
        route: Route | None = None,
        dispatcher: Dispatcher | None = None,
        **request: Any,
    ) -> Assembly:
        """Assemble one turn; `request` takes the fields of `Request`.

        For a conversation pinned to this release, `latest` is the one now live: if it is later,
        its new L0 rules are added. Pass the first call's `route` to the later calls of a turn.
        """
        asked = _request(request)
        route = route or self._route(asked, dispatcher)
        later = latest._assembler if latest and latest.release > self.release else None
        blocks, cut = self._assembler.blocks(asked, route, memory or NO_MEMORY, later)
        tools = offered_tools(
            self.catalogue,
            has_facts=self._has_facts,
            entry_point=asked.entry_point,
            sources=asked.sources,
            called=asked.called,
        )
        turn = Assembly(
            prompt=self.prompt,
            release=self.release,
            fingerprint=self.fingerprint,
            blocks=blocks,
            tools=tuple(tools),
            route=route,
            cut=cut,
            notes=("fallback",) if (latest or self).fallback else (),
        )
        return replace(turn, request=provider_request(turn, asked)) if asked.api else turn

    def load_spec(self, key: str, variables: Mapping[str, Any] | None = None) -> str:
        """The result of the `load_spec` tool. For an unknown key, it tells the model the keys."""
        if text := self._assembler.spec(key, variables or {}):
            return text
        keys = ", ".join(scenario.key for scenario in self.catalogue.scenarios)
        return f"There are no rules under that key. The keys are: {keys}."

    def _route(self, request: Request, dispatcher: Dispatcher | None) -> Route:
        if request.message.strip() and time.monotonic() >= self._recheck_at:
            self._index()
        return self._router.match(request, dispatcher)

    def _index(self, *, download: bool = False) -> None:
        # Imported here because NumPy alone takes longer to import than all of the client.
        from charter_client.embeddings import load_embedder
        from charter_client.ranking import Ranker

        with self._indexing:
            ranks = self.catalogue.scenarios or any(rule.examples for rule in self.catalogue.rules)
            embedder = load_embedder(self._model, download=download) if ranks else None
            ranker = self._router.ranker
            if ranker is None or ranker.embedder is not embedder:
                self._router.ranker = Ranker(self.catalogue, embedder)
            # A server may still be downloading the model when its first turn arrives.
            self._recheck_at = time.monotonic() + MODEL_RECHECK_SECONDS


def _request(fields: Mapping[str, Any]) -> Request:
    if unknown := fields.keys() - Request.__dataclass_fields__.keys():
        raise RequestError(f"A bundle takes no `{'`, `'.join(sorted(unknown))}`.")
    return Request(**{name: value for name, value in fields.items() if value is not None})
