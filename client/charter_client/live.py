"""The live client: bundles that follow the server, and turns that outlast its absence."""

import hashlib
import logging
import threading
import time
import weakref
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from platformdirs import user_cache_path

from charter_client.api import Api, CharterError, ProblemError, segment
from charter_client.assembly import Assembly
from charter_client.bundle_format import BundleError, canonical
from charter_client.deadline import within
from charter_client.facts import facts_text
from charter_client.request import Memory
from charter_client.subscription import Subscription
from charter_client.tracing import TracedAssembly, TracedBundle, Tracer

if TYPE_CHECKING:
    from charter_client.memory import SubjectMemory

logger = logging.getLogger(__name__)

Key = tuple[str, str, str | int]
"""A prompt, then `environment` and its name or `release` and its number."""

PINNED_IDLE_SECONDS = 3_600
"""A pinned release that no conversation has used for this long is no longer polled."""


class Charter:
    """Make one for the process and share it between threads."""

    def __init__(
        self,
        url: str,
        token: str,
        *,
        environment: str = "production",
        fallback: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
        cache_dir: str | PathLike[str] | None = None,
        poll_seconds: float = 5,
        timeout: float = 5,
        memory_timeout: float = 0.5,
        semantic: bool = True,
        tracing: bool = True,
    ) -> None:
        """`fallback` names pulled bundles, for a first start while the server is away."""
        self.api = Api(url, token, timeout=timeout)
        self._environment = environment
        files = [fallback] if isinstance(fallback, str | PathLike) else fallback
        self._pulled = [Path(file) for file in files]
        self._folder = Path(cache_dir) if cache_dir else user_cache_path("charter") / "bundles"
        # The token decides the tenant, so two tenants' copies of one name stay apart.
        self._identity = [url, token]
        self._poll_seconds = poll_seconds
        self._memory_timeout = memory_timeout
        self._semantic = semantic
        self._subscriptions: dict[Key, Subscription] = {}
        self._subscribing = threading.Lock()
        self._poller: threading.Thread | None = None
        self._closed = threading.Event()
        self._tracer = Tracer(self.api, enabled=tracing)
        weakref.finalize(self, self._tracer.batcher.stop)

    def bundle(
        self, prompt: str, *, environment: str | None = None, release: int | None = None
    ) -> TracedBundle:
        """The release that polling last found. It never changes, so ask again for each turn.

        Only the first call waits for the server.
        """
        self._keep_polling()
        key: Key = (prompt, "environment", environment or self._environment)
        if release is not None:
            followed = self._subscriptions.get(key)
            if followed and (live := followed.bundle) and live.release == release:
                return live
            key = (prompt, "release", release)
        subscription = self._subscriptions.get(key) or self._subscribe(key)
        subscription.used_at = time.monotonic()
        if (bundle := subscription.bundle) is None:
            raise subscription.error.with_traceback(None)
        return bundle

    def assemble(
        self,
        prompt: str,
        *,
        environment: str | None = None,
        release: int | None = None,
        subject: str | None = None,
        conversation: str = "",
        **request: Any,
    ) -> TracedAssembly:
        """`Bundle.assemble`, with the subject's memory, on the release a conversation began with.

        When that release is withdrawn or cannot be had, the environment's takes its place.
        """
        bundle = latest = self.bundle(prompt, environment=environment)
        notes = []
        if release not in (None, latest.release):
            try:
                bundle = self.bundle(prompt, release=release)
            except (CharterError, BundleError):
                notes.append("release-unavailable")
        if subject is not None and "memory" not in request:
            request["memory"] = self.recall(subject, request.get("message") or "")
            if request["memory"] is None:
                notes.append("memory-unavailable")
        turn = bundle.assemble(latest=latest, conversation=conversation, **request)
        return replace(turn, notes=(*turn.notes, *notes)) if notes else turn

    def trace(self, turn: Assembly, *, conversation: str = "") -> TracedAssembly:
        """Record a turn of a pulled bundle. This client's own bundles record theirs."""
        traced = TracedAssembly.of(turn, conversation)
        self._tracer.record(traced)
        return traced

    def record_usage(self, turn: TracedAssembly, api: str, usage: Any) -> None:
        """Add the provider's token counts, as its SDK's object or a dict, to the turn's trace."""
        self._tracer.record_usage(turn, api, usage)

    def flush(self) -> bool:
        """Send the waiting traces now, and say whether the server could be reached."""
        return self._tracer.batcher.flush()

    def recall(self, subject: str, message: str) -> Memory | None:
        """The subject's memory for a message, or None if it cannot be had in time."""
        path = f"subjects/{segment(subject)}/recall"
        limit = self._memory_timeout
        try:
            reply = within(
                limit, lambda: self.api.call("POST", path, json={"message": message}, timeout=limit)
            )
            return Memory.from_data(reply)
        except (CharterError, TimeoutError, UnicodeError) as error:
            cause = error.status if isinstance(error, ProblemError) else type(error).__name__
            logger.warning("The turn goes on without memory (%s).", cause)
            return None

    def memory(self, subject: str, *, source: str = "") -> "SubjectMemory":
        """The subject's files, to read and write."""
        from charter_client.memory import SubjectMemory  # It imports this module.

        return SubjectMemory(self, subject, source=source)

    def look_up_facts(self, prompt: str, query: str, *, environment: str | None = None) -> str:
        """The result of the `look_up_facts` tool. In an outage, it tells the model so."""
        params = {"q": query, "environment": environment or self._environment}
        try:
            reply = self.api.call("GET", f"prompts/{segment(prompt)}/facts", params=params)
        except CharterError as error:
            logger.warning("Facts could not be looked up: %s", error)
            reply = None
        return facts_text(reply)

    def refresh(self) -> None:
        """Revalidate every bundle now, as the background poll does."""
        for key, subscription in list(self._subscriptions.items()):
            idle = time.monotonic() - subscription.used_at
            if key[1] == "release" and idle > PINNED_IDLE_SECONDS:
                self._subscriptions.pop(key, None)
            else:
                subscription.refresh()

    def close(self) -> None:
        self._closed.set()
        if self._poller:
            self._poller.join()
        self._tracer.batcher.close()
        self.api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _subscribe(self, key: Key) -> Subscription:
        prompt, field, value = key
        copy = self._folder / f"{hashlib.sha256(canonical([self._identity, key])).hexdigest()}.json"
        with self._subscribing:
            if key in self._subscriptions:
                return self._subscriptions[key]
            build = partial(TracedBundle, semantic=self._semantic, trace=self.trace)
            new = Subscription(self.api, prompt, {field: value}, copy, build)
            new.start(self._pulled)
            # A missing release is remembered, so that its conversations do not wait on each turn.
            if new.bundle or field == "release":
                self._subscriptions[key] = new
            return new

    def _keep_polling(self) -> None:
        # Checked on each call, because a thread does not survive a fork.
        if self._poller and self._poller.is_alive():
            return
        with self._subscribing:
            if not (self._poller and self._poller.is_alive()):
                arguments = (weakref.ref(self), self._closed, self._poll_seconds)
                poller = threading.Thread(target=_poll, args=arguments, daemon=True)
                poller.start()
                self._poller = poller


def _poll(client: "weakref.ref[Charter]", closed: threading.Event, seconds: float) -> None:
    """Holds the client weakly, so that one which nobody closed still stops."""
    while not closed.wait(seconds) and (charter := client()):
        charter.refresh()
        del charter
