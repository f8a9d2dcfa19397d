"""What the caller knows about one turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from charter_client.catalogue import PHASES

Message = Mapping[str, Any]


class RequestError(ValueError):
    """The request cannot be assembled; the message says what to change."""


@dataclass(frozen=True)
class Memory:
    """What is remembered about the subject."""

    snapshot: str = ""
    """Goes in the prefix, so it must stay the same from turn to turn."""
    recall: tuple[str, ...] = ()
    """Lines found for this message."""

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Memory":
        """From the server's reply to `recall`."""
        lines = tuple(f"{found['path']}: {found['snippet']}" for found in data["recall"])
        return cls(data["snapshot"], lines)


@dataclass(frozen=True, kw_only=True)
class Request:
    message: str = ""
    entry_point: str = ""
    sources: Sequence[str] = ()
    """The source types that are connected."""
    variables: Mapping[str, Any] = field(default_factory=dict)
    phase: str = "work"
    history: Sequence[Message] = ()
    """Earlier turns: `{"role", "content"}` with text, or the provider's own messages."""
    steps: Sequence[Message] = ()
    """This turn's tool calls and results so far, as the provider's own messages."""
    called: Sequence[str] = ()
    """The tools called so far in this turn."""
    api: str = ""
    model: str = ""

    def __post_init__(self) -> None:
        for name in ("message", "entry_point", "api", "model"):
            if not isinstance(getattr(self, name), str):
                raise RequestError(f"`{name}` must be text.")
        for name, kind, described in (
            ("sources", str, "names"),
            ("called", str, "names"),
            ("history", Mapping, "messages"),
            ("steps", Mapping, "messages"),
        ):
            items = getattr(self, name)
            if not isinstance(items, list | tuple) or not all(isinstance(i, kind) for i in items):
                raise RequestError(f"`{name}` must be a list of {described}.")
        if not isinstance(self.variables, Mapping):
            raise RequestError("`variables` must map names to values.")
        if self.phase not in PHASES:
            raise RequestError(f"`phase` must be one of: {', '.join(PHASES)}.")
