"""A turn as the playground draws it: its parts in order, between the cache's boundaries."""

from collections.abc import Callable
from dataclasses import dataclass

from charter_client import Assembly
from charter_client.tools import tools_text

PARTS = {
    "tools": ("generated", "Offered because their conditions hold"),
    "core": ("L1", "Resident, so sent on every turn"),
    "scenarios": ("L2", "Chosen by the entry point and the connected sources"),
    "memory": ("L4", "The user's profile, preferences and index"),
    "message": ("muted", "What the user wrote, after any history"),
    "matched": ("L3", "Chosen by the message"),
    "bindings": ("generated", "The values of the per-turn variables"),
    "recall": ("L4", "Memory found for this message"),
    "answer": ("L2", "Held back until the final answer"),
    "language": ("generated", "The message's language was recognised"),
}
"""Each part's colour, and why it is there."""
STRETCHES = {
    "Prefix shared by every user": ("tools", "core", "scenarios"),
    "Prefix of this user": ("memory",),
    "The conversation": ("message",),
}


@dataclass(frozen=True)
class Part:
    name: str
    text: str
    rules: tuple[str, ...] = ()

    @property
    def tone(self) -> str:
        return PARTS[self.name][0]

    @property
    def why(self) -> str:
        return PARTS[self.name][1]


@dataclass(frozen=True)
class Stretch:
    title: str
    parts: list[Part]
    prefix_tokens: int | None = None
    """All up to its end, where a provider can cache. None for what is sent afresh each turn."""


def stretches(turn: Assembly, message: str, count_tokens: Callable[[str], int]) -> list[Stretch]:
    parts = {block.name: Part(block.name, block.text, block.rules) for block in turn.blocks}
    parts["tools"] = Part("tools", tools_text(turn.tools), tuple(tool.key for tool in turn.tools))
    parts["message"] = Part("message", message)
    found, tokens = [], 0
    for title, names in STRETCHES.items():
        held = [parts[name] for name in names if name in parts and parts[name].text]
        tokens += sum(count_tokens(part.text) for part in held)
        found.append(Stretch(title, held, tokens))
    afresh = [parts[block.name] for block in turn.blocks if block.position == "turn"]
    return [stretch for stretch in (*found, Stretch("This turn only", afresh)) if stretch.parts]
