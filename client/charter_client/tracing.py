"""Traces: what each turn loaded, sent in batches off the request path. Never its text."""

import atexit
import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar

from charter_client.api import Api, ProblemError, UnavailableError
from charter_client.assembly import Assembly
from charter_client.bundle import Bundle
from charter_client.providers.usage import normalise_usage
from charter_client.request import RequestError

logger = logging.getLogger(__name__)

T = TypeVar("T")
Report = dict[str, Any]

BATCH = 500
MAX_WAITING = 10_000
MAX_NAME = 200
SEND_SECONDS = 1
RETRY_SECONDS = 15
CLOSE_SECONDS = 5


@dataclass(frozen=True, kw_only=True)
class TracedAssembly(Assembly):
    trace_id: str = field(compare=False)
    """Log it beside the transcript: verdicts and incidents name the turn by it."""
    traced_at: float = field(compare=False)
    conversation: str = ""

    @classmethod
    def of(cls, turn: Assembly, conversation: str = "") -> "TracedAssembly":
        """A turn that has a trace keeps its id, so that it is counted once."""
        if not (isinstance(conversation, str) and conversation.isprintable()):
            raise RequestError("`conversation` must be printable text.")
        if len(conversation) > MAX_NAME:
            raise RequestError(f"`conversation` may have {MAX_NAME} characters at most.")
        stamp = {"trace_id": os.urandom(16).hex(), "traced_at": time.time()}
        fields: dict[str, Any] = stamp | vars(turn)
        if conversation:
            fields["conversation"] = conversation
        return cls(**fields)

    def report(self, **more: Any) -> Report:
        """The turn as `POST traces` takes it. The release implies the rules of `core`."""
        return {
            "id": self.trace_id,
            "prompt": self.prompt,
            "release": self.release,
            "at": datetime.fromtimestamp(self.traced_at, UTC).isoformat(),
            "conversation": self.conversation,
            "rules": [key for block in self.blocks if block.name != "core" for key in block.rules],
            "blocks": [
                {"name": block.name, "length": len(block.text), "hash": block.sha256}
                for block in self.blocks
            ],
            **more,
        }


class TracedBundle(Bundle):
    """A live client's bundle. It keeps its client, and so the sending of traces, alive."""

    def __init__(
        self, data: Mapping[str, Any], *, semantic: bool, trace: Callable[..., TracedAssembly]
    ) -> None:
        super().__init__(data, semantic=semantic)
        self._trace = trace

    def assemble(self, *, conversation: str = "", **request: Any) -> TracedAssembly:
        return self._trace(super().assemble(**request), conversation=conversation)


class Batcher(Generic[T]):
    """Builds and sends items in a thread. When too many wait, the oldest are dropped.

    `send` raises `UnavailableError` to have a batch tried again.
    """

    def __init__(self, send: Callable[[list[T]], None]) -> None:
        self._send = send
        self._unbuilt: deque[tuple[str, Callable[[], T]]] = deque(maxlen=MAX_WAITING)
        self._built: dict[str, T] = {}
        self._flushing = threading.Lock()
        self._starting = threading.Lock()
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def put(self, key: str, build: Callable[[], T]) -> None:
        """Queue an item, in place of any of that key that still waits."""
        self._unbuilt.append((key, build))
        if not (self._stopped.is_set() or (self._thread and self._thread.is_alive())):
            self._start()

    def flush(self) -> bool:
        """Send what waits now, and say whether all of it went."""
        with self._flushing:
            for _ in range(len(self._unbuilt)):
                key, build = self._unbuilt.popleft()
                self._built[key] = build()
            if (excess := len(self._built) - MAX_WAITING) > 0:
                logger.warning("%s traces were dropped, as too many are waiting.", excess)
                self._built = dict(islice(self._built.items(), excess, None))
            while batch := dict(islice(self._built.items(), BATCH)):
                try:
                    self._send(list(batch.values()))
                except UnavailableError as error:
                    logger.warning("%s traces are waiting: %s", len(self._built), error)
                    return False
                except Exception:  # One bad batch must not stop all later ones.
                    logger.exception("%s traces were dropped.", len(batch))
                for key in batch:
                    del self._built[key]
            return True

    def stop(self) -> None:
        """Have the thread send what waits, and end."""
        self._stopped.set()

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join(CLOSE_SECONDS)

    def _start(self) -> None:
        with self._starting:
            if self._thread and self._thread.is_alive():
                return
            if self._thread:
                # After a fork, the parent's thread is gone and may have held the lock.
                self._flushing = threading.Lock()
            thread = threading.Thread(target=self._run, name="charter-traces", daemon=True)
            thread.start()
            self._thread = thread
            atexit.register(self.close)

    def _run(self) -> None:
        pause = SEND_SECONDS
        while not self._stopped.wait(pause):
            pause = SEND_SECONDS if self.flush() else RETRY_SECONDS
        self.flush()
        atexit.unregister(self.close)


class Tracer:
    def __init__(self, api: Api, *, enabled: bool) -> None:
        self._api = api
        self._enabled = enabled
        self.batcher = Batcher(self._send)

    def record(self, turn: TracedAssembly) -> None:
        if self._enabled:
            self.batcher.put(turn.trace_id, turn.report)

    def record_usage(self, turn: TracedAssembly, api: str, usage: Any) -> None:
        """Sends the whole trace again, so it does not matter which copy arrives first."""
        if not self._enabled:
            return
        counts = usage.model_dump(mode="json") if hasattr(usage, "model_dump") else usage
        try:
            normalise_usage(api, counts if isinstance(counts, Mapping) else {})
        except RequestError as error:
            logger.warning("The usage was not recorded: %s", error)
        else:
            self.batcher.put(turn.trace_id, partial(turn.report, api=api, usage=dict(counts)))

    def _send(self, reports: list[Report]) -> None:
        try:
            reply = self._api.call("POST", "traces", json={"traces": reports})
        except ProblemError as error:
            logger.warning("%s traces were refused: %s", len(reports), error)
            # A token's role never changes, so asking again would be refused again.
            if error.status == 403:
                self._enabled = False
            return
        if refused := reply.get("refused"):
            logger.warning("%s traces were refused: %s", len(refused), refused[0]["detail"])
