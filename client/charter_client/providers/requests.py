"""A turn as keyword arguments for each vendor's SDK."""

from collections.abc import Callable
from typing import Any

from charter_client.assembly import Assembly
from charter_client.providers.layout import Layout, Said, Text, joined, lay_out
from charter_client.request import Request, RequestError

Arguments = dict[str, Any]

ANTHROPIC_MAX_TOKENS = 4096
"""Anthropic requires a limit; the caller may overwrite it."""


def provider_request(turn: Assembly, request: Request) -> Arguments:
    if request.api not in BUILDERS:
        raise RequestError(f"`api` must be one of: {', '.join(BUILDERS)}.")
    return _filled(BUILDERS[request.api](turn, request))


def _filled(arguments: Arguments) -> Arguments:
    """Without what is empty: providers refuse an empty list of tools or system texts."""
    return {name: value for name, value in arguments.items() if value}


def _messages(layout: Layout, spell: Callable[[Said], Arguments]) -> list[Any]:
    return [spell(message) if isinstance(message, Said) else message for message in layout.messages]


def _anthropic(turn: Assembly, request: Request) -> Arguments:
    """For `client.messages.create`."""
    layout = lay_out(turn, request)

    def content(parts: list[Text]) -> list[Arguments]:
        return [_filled({"type": "text", "text": t, "cache_control": mark(m)}) for t, m in parts]

    def mark(wanted: bool) -> Arguments:
        return {"type": "ephemeral"} if wanted else {}

    return {
        "model": request.model,
        "max_tokens": ANTHROPIC_MAX_TOKENS,
        "tools": [_tool(tool, input_schema=tool["schema"]) for tool in layout.tools],
        "system": content(layout.system),
        "messages": _messages(layout, lambda m: {"role": m.role, "content": content(m.parts)}),
        "cache_control": mark(layout.mark_steps),
    }


def _openai_chat(turn: Assembly, request: Request) -> Arguments:
    """For `client.chat.completions.create`, and servers that speak it, such as vLLM."""
    layout = lay_out(turn, request, keep_marks=True)
    return {
        "model": request.model,
        "tools": [
            {"type": "function", "function": _tool(tool, parameters=tool["schema"])}
            for tool in layout.tools
        ],
        "messages": _openai_messages(layout, "text"),
        "prompt_cache_key": _cache_key(turn, request),
    }


def _openai_responses(turn: Assembly, request: Request) -> Arguments:
    """For `client.responses.create`. It avoids `instructions`, which takes no cache mark."""
    layout = lay_out(turn, request, keep_marks=True)
    return {
        "model": request.model,
        "tools": [
            {"type": "function", **_tool(tool, parameters=tool["schema"]), "strict": False}
            for tool in layout.tools
        ],
        "input": _openai_messages(layout, "input_text"),
        "prompt_cache_key": _cache_key(turn, request),
    }


def _openai_messages(layout: Layout, part_type: str) -> list[Any]:
    def spell(said: Said) -> Arguments:
        role = "developer" if said.role == "system" and layout.model.late_system else said.role
        if role == "assistant" or not layout.model.marks:
            return {"role": role, "content": joined(said.parts)}
        parts = [
            {"type": part_type, "text": text}
            | ({"prompt_cache_breakpoint": {"mode": "explicit"}} if marked else {})
            for text, marked in said.parts
        ]
        return {"role": role, "content": parts}

    opening = [spell(Said("system", layout.system))] if layout.system else []
    return opening + _messages(layout, spell)


def _cache_key(turn: Assembly, request: Request) -> str:
    """Only for OpenAI's own models: other servers may refuse a field they do not know."""
    return turn.fingerprint[:32] if request.model.startswith("gpt-") else ""


def _gemini(turn: Assembly, request: Request) -> Arguments:
    """For `client.models.generate_content`. Gemini caches a repeated prefix without marks."""
    layout = lay_out(turn, request, late_system=False)

    def spell(said: Said) -> Arguments:
        role = "model" if said.role == "assistant" else "user"
        return {"role": role, "parts": [{"text": part.text} for part in said.parts]}

    tools = [_tool(tool, parameters_json_schema=tool["schema"]) for tool in layout.tools]
    config = {
        "system_instruction": joined(layout.system),
        "tools": tools and [{"function_declarations": tools}],
    }
    return {"model": request.model, "contents": _messages(layout, spell), "config": _filled(config)}


def _bedrock(turn: Assembly, request: Request) -> Arguments:
    """For the `bedrock-runtime` client's `converse`."""
    layout = lay_out(turn, request, late_system=False)
    mark = {"cachePoint": {"type": "default"}}

    def content(parts: list[Text]) -> list[Arguments]:
        blocks: list[Arguments] = []
        for text, marked in parts:
            blocks += [{"text": text}, mark] if marked else [{"text": text}]
        return blocks

    messages = _messages(layout, lambda said: {"role": said.role, "content": content(said.parts)})
    if layout.mark_steps and isinstance(last := messages[-1].get("content"), list):
        messages[-1] = {**messages[-1], "content": [*last, mark]}
    tools = [{"toolSpec": _tool(t, inputSchema={"json": t["schema"]})} for t in layout.tools]
    return {
        "modelId": request.model,
        "toolConfig": tools and {"tools": tools},
        "system": content(layout.system),
        "messages": messages,
    }


def _tool(tool: Arguments, **schema: Arguments) -> Arguments:
    return _filled({"name": tool["name"], "description": tool["description"]}) | schema


BUILDERS = {
    "anthropic": _anthropic,
    "openai-chat": _openai_chat,
    "openai-responses": _openai_responses,
    "gemini": _gemini,
    "bedrock": _bedrock,
}
