import threading
import traceback

import pytest

from governance import language_model
from governance.language_model import LanguageModelError, complete, plain_request, send
from tests.scripted_model import KEY, Call, Failure, ScriptedModel


@pytest.fixture(params=["openai-chat", "anthropic"])
def model(request):
    with ScriptedModel(api=request.param) as model:
        yield model


def test_a_reply_has_its_text_and_usage(model):
    model.script = lambda asked: f"{asked.system}\0 {asked.user}"
    reply = send(plain_request("Be brief.", "Hello"))
    assert (reply.text, reply.usage.input, reply.usage.output) == ("Be brief. Hello", 3, 3)
    assert model.requests[0].headers["Authorization"] == f"Bearer {KEY}"


def test_a_tool_call_can_be_answered(model):
    model.script = lambda asked: "Done" if "the spec" in asked.text else Call("read", {"key": "a"})
    request = plain_request("Be brief.", "Hello")
    reply = send(request)
    assert [(call.name, call.arguments) for call in reply.calls] == [("read", '{"key": "a"}')]
    request["messages"] += [reply.message, *language_model.tool_results(reply.calls, ["the spec"])]
    assert send(request).text == "Done"


def test_a_busy_endpoint_is_tried_again(model):
    replies = iter([Failure(429), Failure(503), "At last"])
    model.script = lambda asked: next(replies)
    assert complete("s", "u") == "At last"


def test_a_refusal_is_not_tried_again_and_never_shows_the_key(model):
    model.script = lambda asked: Failure(401, f"Wrong key: {KEY}")
    with pytest.raises(LanguageModelError, match=r"answered 401.*Wrong key") as caught:
        complete("s", "u")
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert len(model.asked) == 1


def test_a_silent_endpoint_times_out(model, monkeypatch):
    monkeypatch.setattr(language_model, "TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr(language_model, "RETRIES", 0)
    over = threading.Event()
    model.script = lambda asked: str(over.wait(5))
    with pytest.raises(LanguageModelError, match="in time"):
        complete("s", "u")
    over.set()


@pytest.mark.parametrize("body", [b"<html>", {}, [], {"choices": [], "content": 3}])
def test_a_reply_of_another_shape_is_a_failed_call(model, body):
    model.answer = lambda request: (200, body)
    with pytest.raises(LanguageModelError, match="Check CHARTER_LLM_URL"):
        complete("s", "u")


def test_a_redirect_is_not_followed(model):
    model.answer = lambda request: (307, {}, ("Location", f"{model.url}/elsewhere"))
    with pytest.raises(LanguageModelError, match="307"):
        complete("s", "u")
    assert len(model.requests) == 1


def test_the_vendors_own_variables_are_ignored(model, monkeypatch):
    model.endpoint["key"] = ""
    for vendor in ("OPENAI", "ANTHROPIC"):
        for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"{vendor}_{name}", "ambient")
        monkeypatch.setenv(f"{vendor}_BASE_URL", f"{model.url}/ambient")
        monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "X-Own: ambient\nAuthorization: ambient")
    complete("s", "u")
    (request,) = model.requests
    assert "ambient" not in f"{request.path} {request.headers}"


def test_without_an_address_nothing_is_sent(model, monkeypatch):
    model.endpoint["url"] = ""
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    assert not language_model.configured()
    with pytest.raises(LanguageModelError, match="sets CHARTER_LLM_URL"):
        complete("s", "u")
    assert not model.requests
