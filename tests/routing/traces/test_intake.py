import pytest

from routing.traces.intake import MAX_BATCH
from routing.traces.models import Load, Tally, Trace
from routing.traces.pruning import prune
from tests.routing.traces.traffic import ago, judge, metrics, send, stored, trace, usage
from tests.workflow import Workflow, add, ok

SAME_TURN = {
    "anthropic": {
        "input_tokens": 150,
        "cache_read_input_tokens": 800,
        "cache_creation_input_tokens": 50,
    },
    "openai-chat": usage(1_000, 800),
    "openai-responses": {"input_tokens": 1_000, "input_tokens_details": {"cached_tokens": 800}},
    "gemini": {"promptTokenCount": 1_000, "cachedContentTokenCount": 800},
    "bedrock": {"inputTokens": 200, "cacheReadInputTokens": 800},
}


def test_each_providers_usage_gives_the_same_hit_rate(flow, agent):
    for api, counts in SAME_TURN.items():
        send(agent, trace(api=api, usage=counts))
        assert metrics(flow)["cache_hit_rate"] == 0.8, api


def test_the_hit_rate_weighs_tokens_and_leaves_out_unreported_caches(flow, agent):
    unreported = {"prompt_tokens": 9_000, "prompt_tokens_details": None}
    send(agent, trace(usage=unreported))
    assert metrics(flow)["cache_hit_rate"] is None
    send(agent, trace(usage=usage(3_000, 3_000)), trace(usage=usage(1_000, 0)))
    assert metrics(flow)["cache_hit_rate"] == 0.75


def test_a_batch_sent_twice_counts_once(flow, agent):
    hit, miss = trace(usage=usage(100, 100)), trace(usage=usage(100, 0))
    assert send(agent, hit, hit) == {"accepted": 2, "new": 1, "refused": []}
    assert send(agent, hit, miss, hit | {"usage": usage(900, 0)})["new"] == 1
    assert (metrics(flow)["traces"], metrics(flow)["cache_hit_rate"]) == (2, 0.5)


@pytest.mark.parametrize("together", [False, True])
def test_usage_may_follow_its_trace(flow, agent, together):
    bare, full = trace(id="t", api=None, usage=None), trace(id="t")
    for batch in [[bare, full]] if together else [[bare], [full], [full]]:
        send(agent, *batch)
    assert metrics(flow)["basis"]["cache_hit_rate"] == "Of 1,000 input tokens, in 1 of 1 traces."
    assert Trace.objects.values_list("api", "input").get() == ("openai-chat", 1_000)


def test_a_turns_rules_may_follow_its_usage(flow, agent):
    block = {"name": "core", "length": 12, "hash": "ab12"}
    send(agent, trace(id="t", conversation="talk"))
    for rules in (["lamp"], []):
        send(agent, trace(id="t", api=None, usage=None, rules=rules, blocks=[block]))
    (found,) = ok(agent.get("prompts/support/traces", {"q": "talk"}))["results"]
    assert (found["rules"], found["blocks"], found["input"]) == (["lamp"], [block], 1_000)
    assert Tally.objects.values_list("traces", "with_rules", "input").get() == (1, 1, 1_000)
    assert Load.objects.get().name == "lamp"


def test_blocks_may_be_a_mapping_and_an_id_any_text(agent):
    odd = "a\tb\\N\n客服"
    send(agent, trace(id=odd, rules=[], blocks={"core": {"length": 12, "hash": "sha256:ab12"}}))
    (found,) = ok(agent.get("prompts/support/traces"))["results"]
    assert (found["id"], found["rules"]) == (odd, [])
    assert found["blocks"] == [{"name": "core", "length": 12, "hash": "sha256:ab12"}]


def test_no_text_is_kept_wherever_a_sender_puts_it(agent):
    block = {"name": "core", "length": 12, "hash": "ab12"}
    send(
        agent,
        trace(
            message="MARKER",
            subject="MARKER",
            conversation="MARKER",
            usage=usage() | {"note": "MARKER"},
            rules=["tone", "lamp", "MARKER"],
            blocks=[block | {"text": "MARKER"}, {"name": "core", "chars": 12, "sha256": "ab12"}],
        ),
        trace(api="MARKER", usage=None),
    )
    assert "MARKER" not in stored()
    (found,) = ok(agent.get("prompts/support/traces", {"q": "MARKER"}))["results"]
    assert found["blocks"] == [block, block]
    assert Trace.objects.get(uid=found["id"]).loaded_rules == ["tone", "lamp"]


def test_a_bad_trace_is_named_and_the_rest_are_kept(agent):
    bad = {
        "id:": trace(id=""),
        "release:": trace(release=10**30),
        "no such release": trace(release=9),
        "no such prompt": trace(prompt="other"),
        "`api` must be": trace(api="claude"),
        "whole number": trace(usage=usage(-1)),
        "More tokens are cached": trace(usage=usage(1, 2)),
        "30 days old": trace(at=ago(days=31)),
        "at: A trace": trace(at="0001-01-01T00:00:00+14:00"),
        "blocks.0.hash": trace(blocks=[{"length": 1, "hash": "what the user said"}]),
        "blocks.0:": trace(blocks={"core": 12}),
        "A trace: Input should be an object.": "text",
    }
    receipt = send(agent, *bad.values(), trace(), trace(at="9999-12-31T23:59:59-14:00"))
    assert receipt["new"] == 2
    for index, (cause, refusal) in enumerate(zip(bad, receipt["refused"], strict=True)):
        assert refusal["index"] == index
        assert cause in refusal["detail"]


def test_a_batch_with_nothing_to_keep_is_an_error(agent):
    for traces, status in [(None, 400), ([{}], 400), ([{}] * (MAX_BATCH + 1), 413), ([], 202)]:
        assert agent.post("traces", {"traces": traces}).status_code == status


def test_a_token_traces_only_what_it_reaches(flow, team, other_team, agent):
    flow.merge(flow.propose(add("unreleased")))
    production = team.api("agent", environments=["production"])
    for client, release in [
        (other_team.api("agent"), 1),
        (team.api("agent", prompts=["other"]), 1),
        (production, 2),
    ]:
        assert client.post("traces", {"traces": [trace(release=release)]}).status_code == 404
    send(production, trace(id="live"))
    send(agent, trace(id="staged", release=2))
    assert [each["id"] for each in ok(production.get("prompts/support/traces"))["results"]] == [
        "live"
    ]
    assert judge(production, "staged", True).status_code == 404


def test_two_tenants_may_use_one_id(other_team, agent):
    Workflow(other_team).ship(add("tone"))
    assert [send(a, trace(id=7))["new"] for a in (agent, other_team.api("agent"))] == [1, 1]


def test_pruning_forgets_traces_and_keeps_their_totals(flow, agent):
    send(agent, trace(id="old"), trace(id="new"))
    Trace.objects.filter(uid="old").update(at=ago(days=31))
    prune()
    assert [each.uid for each in Trace.objects.all()] == ["new"]
    assert metrics(flow)["traces"] == 2
