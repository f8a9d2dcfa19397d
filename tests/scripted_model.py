"""A language model on loopback that answers as the test says, in either vendor's protocol.

    with ScriptedModel(lambda asked: "Yes." if "refund" in asked.user else "No.") as model:
        ...  # governance.language_model now talks to it; model.asked lists the calls

The script returns text, a `Call` of a tool, or a `Failure`. It runs in the server's thread.
"""

import json
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from django.test import override_settings

from tests.client.loopback import Loopback

KEY = "scripted-key"


@dataclass
class Call:
    name: str
    arguments: dict


@dataclass
class Failure:
    status: int = 400
    message: str = "Scripted failure."


class ScriptedModel(Loopback):
    """`script` is given `system`, `user` (the last user message) and `text` (all that was sent)."""

    def __init__(self, script=lambda asked: "OK", *, api="openai-chat"):
        super().__init__()
        self.script = script
        self.asked = []
        self.endpoint = {"api": api, "url": f"{self.url}/v1", "key": KEY, "model": "scripted"}
        self.environ = {f"CHARTER_LLM_{name.upper()}": v for name, v in self.endpoint.items()}
        self._settings = override_settings(LANGUAGE_MODEL=self.endpoint)

    def __enter__(self):
        self._settings.enable()
        return self

    def __exit__(self, *_):
        self._settings.disable()
        self.stop()

    def answer(self, request):
        opening = {"role": "system", "content": request.json.get("system")}
        said = [(m["role"], _text(m.get("content"))) for m in [opening, *request.json["messages"]]]
        asked = SimpleNamespace(
            system="\n\n".join(text for role, text in said if role == "system" and text),
            user=[text for role, text in said if role == "user"][-1],
            text="\n\n".join(text for _, text in said if text),
        )
        self.asked.append(asked)
        reply = self.script(asked)
        if isinstance(reply, Failure):
            return reply.status, {"error": {"message": reply.message}}, ("Retry-After-Ms", "1")
        spell = _anthropic if request.path.endswith("/messages") else _openai
        return 200, spell(reply, len(asked.text.split()), len(str(reply).split()))


def _text(content):
    if isinstance(content, list):
        return "\n\n".join(part.get("text") or part.get("content", "") for part in content)
    return content or ""


def _openai(reply, read, written):
    message = {"role": "assistant", "content": reply}
    if isinstance(reply, Call):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        call = {"id": "call-1", "type": "function", "function": function}
        message |= {"content": None, "tool_calls": [call]}
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": read, "completion_tokens": written},
    }


def _anthropic(reply, read, written):
    block = {"type": "text", "text": reply}
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": "call-1", "name": reply.name, "input": reply.arguments}
    return {
        "type": "message",
        "role": "assistant",
        "content": [block],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": read, "output_tokens": written},
    }


@pytest.fixture
def scripted_model():
    """Import it into a test module or conftest, then set its `script`."""
    with ScriptedModel() as model:
        yield model
