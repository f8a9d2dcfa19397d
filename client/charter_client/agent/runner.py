"""Runs an agent's tools: repeats come from a cache, and progress is told by code."""

import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from inspect import isawaitable
from typing import Any

from charter_client.agent.results import MAX_CHARS, wrap_result

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Progress:
    """What really happened, for the user's screen. The model has no say in it."""

    event: str
    """`started`, `finished`, `failed`, or `reused` for a repeated call."""
    tool: str


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: str
    """As JSON with sorted keys."""
    text: str
    """What to send the model as the tool's result."""
    result: Any = None
    failed: bool = False


class ToolRunner:
    """Make one for each turn: a cached result is as old as its runner."""

    def __init__(
        self,
        tools: Mapping[str, Callable[..., Any] | Callable[..., Awaitable[Any]]],
        *,
        trusted: tuple[str, ...] = ("load_spec", "look_up_facts"),
        uncached: tuple[str, ...] = (),
        on_progress: Callable[[Progress], object] = lambda progress: None,
        limit: int = MAX_CHARS,
    ) -> None:
        """`trusted` tools' text is sent as it is. Name in `uncached` every tool that writes."""
        self._tools = tools
        self._trusted = trusted
        self._uncached = uncached
        self._on_progress = on_progress
        self._limit = limit
        self._successes: dict[tuple[str, str], Call] = {}
        self.calls: list[Call] = []

    @property
    def called(self) -> list[str]:
        """The tools that have succeeded, for the `called` of the next request."""
        return list(dict.fromkeys(call.tool for call in self.calls if not call.failed))

    @property
    def results(self) -> list[Any]:
        return [call.result for call in self.calls if not call.failed]

    def run(self, tool: str, arguments: Mapping[str, Any]) -> Call:
        call = self._begin(tool, arguments)
        if call.text:
            return call
        try:
            return self._succeed(call, self._tools[tool](**arguments))
        except Exception as error:
            return self._fail(call, error)

    async def run_async(self, tool: str, arguments: Mapping[str, Any]) -> Call:
        """`run`, for tools that may be coroutines."""
        call = self._begin(tool, arguments)
        if call.text:
            return call
        try:
            result = self._tools[tool](**arguments)
            return self._succeed(call, await result if isawaitable(result) else result)
        except Exception as error:
            return self._fail(call, error)

    def _begin(self, tool: str, arguments: Mapping[str, Any]) -> Call:
        """The earlier call that this one repeats, or a new one that has no text yet."""
        canonical = json.dumps(arguments, sort_keys=True, ensure_ascii=False, default=str)
        earlier = self._successes.get((tool, canonical))
        self._on_progress(Progress("reused" if earlier else "started", tool))
        return earlier or Call(tool, canonical, "")

    def _succeed(self, call: Call, result: Any) -> Call:
        trusted = call.tool in self._trusted
        text = str(result) if trusted else wrap_result(call.tool, result, self._limit)
        call = replace(call, text=text, result=result)
        if call.tool not in self._uncached:
            self._successes[call.tool, call.arguments] = call
        return self._finish(call, "finished")

    def _fail(self, call: Call, error: Exception) -> Call:
        # The model gets the type alone, as an exception's text may hold an address or a secret.
        logger.warning("The tool %s failed.", call.tool, exc_info=error)
        cause = type(error).__name__ if call.tool in self._tools else "there is no such tool"
        text = wrap_result(call.tool, {"error": f"The call failed ({cause})."})
        return self._finish(replace(call, text=text, failed=True), "failed")

    def _finish(self, call: Call, event: str) -> Call:
        if call.tool in self._uncached:
            # What was read before a write may no longer hold, even if the write then timed out.
            self._successes.clear()
        self.calls.append(call)
        self._on_progress(Progress(event, call.tool))
        return call
