import json

import pytest

from charter_client import Memory, RequestError
from charter_client.cache_impact import cache_impact
from charter_client.catalogue import Catalogue, Rule
from charter_client.providers.models import Model, find_model
from charter_client.providers.usage import Usage, normalise_usage
from tests.client.shop import SHOP, bundle_of, spec

LONG = Rule(key="long", body="Answer with care. " * 300)
HISTORY = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Good day"}]
MARKS = ("cache_control", "prompt_cache_breakpoint", "cachePoint")
CACHED = {"cached_tokens": 900, "cache_write_tokens": 40}
USAGE = {
    "anthropic": {
        "input_tokens": 60,
        "cache_read_input_tokens": 900,
        "cache_creation_input_tokens": 40,
        "output_tokens": 5,
    },
    "openai-chat": {"prompt_tokens": 1000, "prompt_tokens_details": CACHED, "completion_tokens": 5},
    "openai-responses": {"input_tokens": 1000, "input_tokens_details": CACHED, "output_tokens": 5},
    "gemini": {
        "promptTokenCount": 1000,
        "cachedContentTokenCount": 900,
        "candidatesTokenCount": 2,
        "thoughtsTokenCount": 3,
    },
    "bedrock": {
        "inputTokens": 60,
        "cacheReadInputTokens": 900,
        "cacheWriteInputTokens": 40,
        "outputTokens": 5,
    },
}


def send(api, url, request):
    """Call the vendor's own SDK, and return the usage that it parsed."""
    if api == "anthropic":
        from anthropic import Anthropic

        return Anthropic(base_url=url, api_key="test").messages.create(**request).usage.model_dump()
    if api == "gemini":
        from google.genai import Client

        with Client(api_key="test", vertexai=False, http_options={"base_url": url}) as client:
            return client.models.generate_content(**request).usage_metadata.model_dump()
    if api == "bedrock":
        from boto3 import Session

        session = Session("test", "test", region_name="us-east-1")
        return session.client("bedrock-runtime", endpoint_url=url).converse(**request)["usage"]
    from openai import OpenAI

    client = OpenAI(base_url=url, api_key="test")
    resource = client.responses if api == "openai-responses" else client.chat.completions
    return resource.create(**request).usage.model_dump()


def request_for(api, model, *rules, **fields):
    fields = {"message": "Refund my order please", "history": HISTORY, **fields}
    memory = Memory("Lives in Ghent.")
    return bundle_of(SHOP, *rules).assemble(api=api, model=model, memory=memory, **fields).request


def count_marks(request):
    return sum(json.dumps(request).count(f'"{mark}"') for mark in MARKS)


@pytest.mark.parametrize(
    ("api", "model", "marks"),
    [
        ("anthropic", "claude-sonnet-5-5", 3),
        ("anthropic", "claude-opus-4-8", 3),
        ("openai-chat", "gpt-5.6-sol", 4),
        ("openai-chat", "gpt-5.2", 0),
        ("openai-chat", "a-local-model", 0),
        ("openai-responses", "gpt-6-sol", 4),
        ("gemini", "gemini-2.5-flash", 0),
        ("bedrock", "us.anthropic.claude-sonnet-5-5", 3),
        ("bedrock", "meta.llama4", 0),
    ],
)
def test_the_vendors_sdk_sends_the_turn_in_order(loopback, api, model, marks):
    loopback.answer = lambda _: (200, {"usageMetadata" if api == "gemini" else "usage": USAGE[api]})
    usage = normalise_usage(api, send(api, loopback.url, request_for(api, model, LONG)))
    assert (usage.input, usage.cache_read, usage.output) == (1000, 900, 5)

    body = loopback.requests[0].json
    system = body.get("system") or body.get("systemInstruction")
    sent = json.dumps([system, body.get("messages") or body.get("input") or body["contents"]])
    order = ["card number", "Ghent", "Hello", "Good day", "Refund my", "thirty days", "in English"]
    places = [sent.index(text) for text in order]
    assert places == sorted(places)
    assert "load_spec" in json.dumps(body.get("tools") or body["toolConfig"])
    assert count_marks(body) == marks


def test_a_tool_without_arguments_has_the_schema_that_openai_demands():
    orders = request_for("openai-responses", "gpt-6")["tools"][0]
    assert (orders["name"], orders["parameters"]) == (
        "orders",
        {"type": "object", "properties": {}},
    )


def test_the_minimum_applies_to_the_whole_prefix_of_each_model():
    assert count_marks(request_for("anthropic", "claude-haiku-4-5", LONG)) == 0
    short_memory = request_for("anthropic", "claude-sonnet-4-6", LONG)["system"][-1]
    assert "cache_control" in short_memory


def test_the_next_turn_repeats_all_that_the_last_one_marked():
    first = request_for("anthropic", "claude-sonnet-5-5", LONG, message="Hello", history=[])
    second = request_for("anthropic", "claude-sonnet-5-5", LONG)
    marked = first["messages"][0]["content"][0]
    assert marked.pop("cache_control")
    assert (second["system"], second["messages"][0]["content"]) == (first["system"], [marked])


@pytest.mark.parametrize(
    ("api", "model", "role"),
    [
        ("anthropic", "claude-opus-4-8", "system"),
        ("anthropic", "claude-haiku-4-5", "user"),
        ("openai-chat", "gpt-5.2", "developer"),
        ("openai-chat", "a-local-model", "user"),
    ],
)
def test_turn_blocks_take_the_highest_role_that_the_model_allows(api, model, role):
    last = request_for(api, model)["messages"][-1]
    assert last["role"] == role
    assert "thirty days" in json.dumps(last)


@pytest.mark.parametrize("api", ["anthropic", "bedrock"])
def test_steps_follow_the_turn_blocks_and_take_the_fourth_mark(api):
    steps = [{"role": "assistant", "content": [{"text": "call"}]}]
    request = request_for(api, "claude-opus-5", LONG, steps=steps, entry_point="phone")
    assert request["messages"][-1]["content"][0] == {"text": "call"}
    assert count_marks(request) == 4
    assert count_marks(steps) == 0


def test_the_model_table_can_be_extended(tmp_path, monkeypatch):
    (tmp_path / "models.toml").write_text('"claude-opus-5" = { min_tokens = 9 }')
    monkeypatch.setenv("CHARTER_MODELS_FILE", str(tmp_path / "models.toml"))
    assert find_model("claude-opus-5").min_tokens == 9
    assert find_model("claude-opus-5-5").read == 0.05


def test_one_turns_usage_reads_the_same_in_each_form():
    forms = ("anthropic", "openai-chat", "openai-responses", "bedrock")
    assert {normalise_usage(api, USAGE[api]) for api in forms} == {Usage(1000, 900, 40, 5)}


def test_unreported_cache_counts_are_not_zero():
    usage = {"prompt_tokens": 9, "prompt_tokens_details": None}
    assert normalise_usage("openai-chat", usage).cache_read is None


@pytest.mark.parametrize(
    "usage",
    [
        {},
        {"prompt_tokens": "9"},
        {"prompt_tokens": -1},
        USAGE["openai-chat"] | {"prompt_tokens": 9},
    ],
)
def test_impossible_usage_is_refused(usage):
    with pytest.raises(RequestError):
        normalise_usage("openai-chat", usage)


def impact_of(rule, min_tokens=0):
    after = Catalogue((*SHOP.rules, rule), SHOP.scenarios, SHOP.tools)
    model = Model(min_tokens=min_tokens, write=1.25, read=0.1)
    return {i.entry_point: i for i in cache_impact(SHOP, after, count_tokens=len, model=model)}


@pytest.mark.parametrize(
    ("rule", "lost"),
    [
        (Rule(key="r", body="x"), {"": "core", "phone": "core"}),
        (spec("r", "voice", "x"), {"": None, "phone": "scenarios"}),
        (spec("r", "refunds", "x"), {"": None, "phone": None}),
    ],
)
def test_a_change_loses_only_the_prefixes_that_it_alters(rule, lost):
    assert {name: impact.changed_from for name, impact in impact_of(rule).items()} == lost


def test_added_text_is_priced_as_cached_only_above_the_minimum():
    rule = Rule(key="r", body="x" * 98)
    assert impact_of(rule)[""].added_per_million_turns(3) == pytest.approx(100 * 0.215 * 3)
    assert impact_of(rule, min_tokens=10_000)[""].added_per_million_turns(3) == 300
