"""The order of a request and its cache marks, which all providers share."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from charter_client.assembly import Assembly
from charter_client.providers.models import Model, find_model
from charter_client.request import Message, Request
from charter_client.tools import tool_data, tools_text

BYTES_PER_TOKEN = 3
"""Low on purpose: a needless mark is free, and a missing one loses the cache."""


class Text(NamedTuple):
    text: str
    marked: bool = False
    """Whether a cached prefix ends here."""


class Said(NamedTuple):
    """A message of plain text, which each provider spells in its own way."""

    role: str
    parts: list[Text]


@dataclass(frozen=True)
class Layout:
    model: Model
    tools: list[dict[str, Any]]
    system: list[Text]
    messages: list[Said | Message]
    """The history, the user's message, the turn's blocks, then the turn's steps."""
    mark_steps: bool


def lay_out(
    turn: Assembly, request: Request, *, late_system: bool = True, keep_marks: bool = False
) -> Layout:
    """Mark up to three prefixes: all users', this user's, and the conversation's.

    The last ends at the user's message, since the turn's blocks will not be in the next history.
    `keep_marks` repeats that mark on earlier messages, for providers that look only at marks.
    """
    model = find_model(request.model or ("claude" if request.api == "anthropic" else ""))
    size = _bytes(tools_text(turn.tools))

    def cacheable() -> bool:
        return model.marks and size >= model.min_tokens * BYTES_PER_TOKEN

    prefix = [block for block in turn.blocks if block.position == "prefix" and block.text.strip()]
    ends = {"memory", *[block.name for block in prefix if block.name != "memory"][-1:]}
    system = []
    for block in prefix:
        size += _bytes(block.text)
        system.append(Text(block.text, block.name in ends and cacheable()))

    messages: list[Said | Message] = []
    for message in request.history:
        if not _is_plain(message):
            size += len(json.dumps(message, default=str))
            messages.append(message)
        elif (text := message["content"]).strip():
            size += _bytes(text)
            marked = keep_marks and message["role"] == "user" and cacheable()
            messages.append(Said(message["role"], [Text(text, marked)]))

    size += _bytes(request.message)
    asked = [Text(request.message, cacheable())] if request.message.strip() else []
    tail = [Text(block.text) for block in turn.blocks if block.position == "turn"]
    if asked and late_system and model.late_system:
        ending = [Said("user", asked), Said("system", tail)]
    else:
        ending = [Said("user", asked + tail)]
    messages += [said for said in ending if said.parts]
    size += sum(_bytes(part.text) for part in tail) + len(json.dumps(request.steps, default=str))
    return Layout(
        model=model,
        tools=[_completed(tool_data(tool)) for tool in turn.tools],
        system=system,
        messages=[*messages, *request.steps],
        mark_steps=bool(request.steps) and cacheable(),
    )


def joined(parts: Sequence[Text]) -> str:
    return "\n\n".join(part.text for part in parts)


def _completed(tool: dict[str, Any]) -> dict[str, Any]:
    """Anthropic refuses a schema without `type`, and OpenAI one without `properties`."""
    return tool | {"schema": {"type": "object", "properties": {}} | tool["schema"]}


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))


def _is_plain(message: Message) -> bool:
    return (
        message.keys() == {"role", "content"}
        and message["role"] in ("user", "assistant")
        and isinstance(message["content"], str)
    )
