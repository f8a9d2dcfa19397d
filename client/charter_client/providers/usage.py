"""Providers' token counts in one form. `input_tokens` means two things, so the API is named."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from charter_client.request import RequestError

MAX_TOKENS = 1_000_000_000


@dataclass(frozen=True)
class Usage:
    input: int
    """Every input token, cached or not."""
    cache_read: int | None
    """None when the provider did not say, which is not the same as 0."""
    cache_written: int
    output: int
    """Thinking included."""


class Fields(NamedTuple):
    """Where an API keeps each count: dotted paths, with `|` between spellings."""

    input: str
    read: str
    written: str
    output: str
    thinking: str = ""
    """Output that `output` leaves out."""
    input_includes_cache: bool = True
    omits_zero: bool = False


FIELDS = {
    "anthropic": Fields(
        "input_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
        "output_tokens",
        input_includes_cache=False,
        omits_zero=True,
    ),
    "openai-chat": Fields(
        "prompt_tokens",
        "prompt_tokens_details.cached_tokens",
        "prompt_tokens_details.cache_write_tokens|prompt_tokens_details.created_cache_tokens",
        "completion_tokens",
    ),
    "openai-responses": Fields(
        "input_tokens",
        "input_tokens_details.cached_tokens",
        "input_tokens_details.cache_write_tokens",
        "output_tokens",
    ),
    "gemini": Fields(
        "promptTokenCount|prompt_token_count|total_input_tokens",
        "cachedContentTokenCount|cached_content_token_count|total_cached_tokens",
        "",
        "candidatesTokenCount|candidates_token_count|total_output_tokens",
        "thoughtsTokenCount|thoughts_token_count|total_thought_tokens",
        omits_zero=True,
    ),
    "bedrock": Fields(
        "inputTokens",
        "cacheReadInputTokens",
        "cacheWriteInputTokens",
        "outputTokens",
        input_includes_cache=False,
        omits_zero=True,
    ),
}


def normalise_usage(api: str, usage: Mapping[str, Any]) -> Usage:
    """Read `usage` as the provider sent it, or as its SDK's `model_dump()` gives it."""
    if api not in FIELDS:
        raise RequestError(f"`api` must be one of: {', '.join(FIELDS)}.")
    fields = FIELDS[api]
    total, read, written, output, thinking = (_count(usage, paths) for paths in fields[:5])
    if total is None:
        raise RequestError(f"The usage of {api} must have `{fields.input.split('|')[0]}`.")
    cached = (read or 0) + (written or 0)
    if not fields.input_includes_cache:
        total += cached
    if cached > total:
        raise RequestError(f"More tokens are cached than were sent: is this usage from {api}?")
    if read is None and fields.omits_zero:
        read = 0
    return Usage(total, read, written or 0, (output or 0) + (thinking or 0))


def _count(usage: Mapping[str, Any], paths: str) -> int | None:
    for path in filter(None, paths.split("|")):
        value: Any = usage
        for name in path.split("."):
            value = value.get(name) if isinstance(value, Mapping) else None
        if value is None:
            continue
        if type(value) is not int or not 0 <= value <= MAX_TOKENS:
            raise RequestError(f"`{path}` must be a whole number from 0 to {MAX_TOKENS:,}.")
        return value
    return None
