"""The language model that the operator set, reached through its vendor's SDK."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import Any

from django.conf import settings

from charter_client.providers.usage import Usage, normalise_usage
from governance.errors import CharterError

HOW_TO_SET = (
    "No language model is set. The operator sets CHARTER_LLM_URL and CHARTER_LLM_MODEL on the "
    "server, with CHARTER_LLM_KEY if the endpoint needs one, and CHARTER_LLM_API=anthropic "
    "unless it is OpenAI-compatible."
)
MAX_TOKENS = 4_096
TIMEOUT_SECONDS = 180.0
CONNECT_SECONDS = 10.0
RETRIES = 2
SDKS = {"openai-chat": "openai", "anthropic": "anthropic"}
SENT_HEADERS = {
    "accept",
    "accept-encoding",
    "anthropic-version",
    "content-length",
    "content-type",
    "host",
    "user-agent",
}


class LanguageModelError(CharterError):
    status = 502


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON text, as the model wrote it."""


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage | None
    """None when the endpoint reported none."""
    calls: tuple[ToolCall, ...]
    message: dict[str, Any]
    """The assistant's message in the vendor's form, to continue the turn with."""


def configured() -> bool:
    return bool(_setting("url") and model())


def api() -> str:
    return _setting("api")


def model() -> str:
    return _setting("model")


def complete(system: str, user: str, *, max_tokens: int = MAX_TOKENS) -> str:
    return send(plain_request(system, user), max_tokens=max_tokens).text


def plain_request(system: str, user: str) -> dict[str, Any]:
    asked = {"role": "user", "content": user}
    if api() == "anthropic":
        return {"system": system, "messages": [asked]}
    return {"messages": [{"role": "system", "content": system}, asked]}


def send(request: Mapping[str, Any], *, max_tokens: int = MAX_TOKENS) -> Reply:
    """Send the `request` of a turn assembled with `api=api()` and `model=model()`.

    The SDK retries a timeout, a lost connection, a 429 and a 5xx, and honours Retry-After.
    """
    if not configured():
        raise LanguageModelError(HOW_TO_SET)
    # Importing an SDK takes longer than starting Django, and most processes never need one.
    sdk = import_module(SDKS[api()])
    ask = _ask_anthropic if api() == "anthropic" else _ask_openai
    try:
        client = _client(api(), _setting("url"), _setting("key"))
        return ask(client, {**request, "model": model()}, max_tokens)
    except sdk.APIStatusError as error:
        said = error.response.text
        said = said.replace(key, "[key]") if (key := _setting("key")) else said
        problem = f"answered {error.status_code}: {said[:300]}"
    except sdk.APITimeoutError:
        problem = "did not answer in time."
    except (sdk.APIConnectionError, import_module("httpx2").InvalidURL):
        problem = "cannot be reached at CHARTER_LLM_URL."
    except (sdk.APIError, AttributeError, LookupError, TypeError, ValueError):
        # The SDKs do not validate replies, so a wrong shape fails only when it is read.
        problem = f"gave no {api()} reply. Check CHARTER_LLM_URL, CHARTER_LLM_API and the key."
    # Raised out here so that the SDK's error, which holds the key, is not chained to it.
    raise LanguageModelError(f"The language model {problem}")


def tool_results(calls: Sequence[ToolCall], results: Sequence[str]) -> list[dict[str, Any]]:
    """The messages that answer a reply's tool calls."""
    pairs = zip(calls, results, strict=True)
    if api() == "anthropic":
        blocks = [{"type": "tool_result", "tool_use_id": c.id, "content": t} for c, t in pairs]
        return [{"role": "user", "content": blocks}]
    return [{"role": "tool", "tool_call_id": call.id, "content": text} for call, text in pairs]


def _setting(name: str) -> str:
    return settings.LANGUAGE_MODEL[name]


@lru_cache(maxsize=1)
def _client(api: str, url: str, key: str) -> Any:
    sdk = import_module(SDKS[api])

    def own_headers_only(request: Any) -> None:
        """The SDKs add accounts and headers from OPENAI_* and ANTHROPIC_* variables."""
        for name in set(request.headers) - SENT_HEADERS:
            del request.headers[name]
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    options = {
        # Without a key of its own, an SDK looks for one in the environment and on disk.
        "api_key": key or "none",
        "max_retries": RETRIES,
        "timeout": sdk.Timeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS),
        "http_client": sdk.DefaultHttpxClient(
            follow_redirects=False, event_hooks={"request": [own_headers_only]}
        ),
    }
    if api == "anthropic":
        root = url.rstrip("/").removesuffix("/v1")
        return sdk.Anthropic(base_url=root, open_telemetry=False, **options)
    return sdk.OpenAI(base_url=url, **options)


def _ask_openai(client: Any, request: dict[str, Any], max_tokens: int) -> Reply:
    reply = client.chat.completions.create(**request, max_completion_tokens=max_tokens)
    choice = reply.choices[0]
    calls = tuple(
        ToolCall(call.id, call.function.name, call.function.arguments)
        for call in choice.message.tool_calls or ()
    )
    text = choice.message.content or choice.message.refusal or ""
    return _reply(text, calls, choice.message.to_dict(), reply, choice.finish_reason == "length")


def _ask_anthropic(client: Any, request: dict[str, Any], max_tokens: int) -> Reply:
    reply = client.messages.create(**request | {"max_tokens": max_tokens})
    calls = tuple(
        ToolCall(block.id, block.name, json.dumps(block.input, ensure_ascii=False))
        for block in reply.content
        if block.type == "tool_use"
    )
    text = "".join(block.text for block in reply.content if block.type == "text")
    message = {"role": "assistant", "content": [block.to_dict() for block in reply.content]}
    return _reply(text, calls, message, reply, reply.stop_reason == "max_tokens")


def _reply(
    text: str, calls: tuple[ToolCall, ...], message: dict[str, Any], raw: Any, cut: bool
) -> Reply:
    if cut and not text and not calls:
        raise LanguageModelError("The language model used all its tokens before it answered.")
    usage = normalise_usage(api(), raw.usage.to_dict()) if raw.usage else None
    # PostgreSQL stores neither a NUL nor half of a surrogate pair.
    return Reply(text.replace("\0", "").encode(errors="replace").decode(), usage, calls, message)
