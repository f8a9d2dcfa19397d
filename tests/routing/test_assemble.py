import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from charter_client import Bundle, Charter
from charter_client.providers.requests import BUILDERS
from tests.routing.shop import declare, ship_shop
from tests.workflow import add, ok

PATH = "prompts/support/assemble"
TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=40)
MESSAGES = st.sampled_from(["I want my money back", " TRK12 is swollen\r\n", "Где моя посылка?"])
SAID = st.fixed_dictionaries({"role": st.sampled_from(["user", "assistant"]), "content": TEXT})
REQUESTS = st.fixed_dictionaries(
    {"variables": st.fixed_dictionaries({"shop": TEXT, "now": TEXT | st.integers()})},
    optional={
        "message": st.none() | TEXT | MESSAGES,
        "entry_point": st.sampled_from(["", "phone", " phone", "chat"]),
        "sources": st.lists(st.sampled_from(["crm", "mail"])),
        "phase": st.sampled_from(["work", "answer"]),
        "history": st.lists(SAID, max_size=3),
        "called": st.lists(st.just("schema"), max_size=1),
        "api": st.sampled_from(list(BUILDERS)),
        "model": st.sampled_from(["claude-opus-4-8", "gpt-6", "other"]),
    },
)


@pytest.fixture
def agent(team):
    return team.api("agent")


def texts(reply):
    return {block["name"]: block["text"] for block in ok(reply)["blocks"]}


def test_server_and_client_give_the_same_bytes(flow, agent):
    greeting = add("greeting", "You work for {{shop}}, and it is {{now}}.")
    ship_shop(flow, greeting, declare(variables=["shop"], turn_variables=["now"]))
    bundle = Bundle(flow.bundle())

    @given(REQUESTS)
    def same_bytes(request):
        served, local = ok(agent.post(PATH, request)), bundle.assemble(**request).to_data()
        assert json.dumps(served) == json.dumps(local)

    same_bytes()


def test_a_warm_turn_reads_no_bundle_and_is_traced(flow, agent):
    ship_shop(flow)
    ok(agent.post(PATH, {}))
    with CaptureQueriesContext(connection) as queries:
        reply = agent.post(PATH, {"message": "Where is TRK12?"})
    assert "rules_releasecontent" not in str(queries.captured_queries)
    assert str(queries.captured_queries).count("rules_environment") == 1
    assert ok(agent.get(f"{flow.path}/traces", {"q": reply["Charter-Trace-Id"]}))["results"]
    turn = ok(reply)
    assert turn["route"]["scenarios"][0] == "delivery"


def test_a_pinned_conversation_gets_later_safety_rules_and_nothing_else(flow, agent, team):
    flow.ship(add("tone"))
    flow.ship(add("cards", "Never repeat a card number.", "P0-SEC"), add("emoji"))
    blocks = texts(agent.post(PATH, {"release": 1}))
    assert blocks["core"] == "Mind the tone."
    assert blocks["safety"].endswith("\n\nNever repeat a card number.")
    flow.merge(flow.propose(add("pins", "Never ask for a PIN.", "P0-SEC")))
    assert "PIN" not in texts(agent.post(PATH, {"release": 1}))["safety"]
    assert "PIN" in texts(agent.post(PATH, {"release": 1, "environment": "staging"}))["safety"]
    tester = team.api("agent", environments=["staging"])
    assert "PIN" in texts(tester.post(PATH, {"release": 1}))["safety"]
    ok(tester.post(PATH, {}), 404)


def test_a_release_can_be_tried_before_production_is_set(flow, agent):
    flow.merge(flow.propose(add("tone")))
    assert texts(agent.post(PATH, {"release": 1})) == {"core": "Mind the tone."}


def test_a_withdrawn_release_is_missing(flow, agent):
    flow.ship(add("tone"))
    flow.ship(add("emoji"))
    ok(flow.reviewer.post(f"{flow.path}/environments/production/rollback", {"reason": "Bad."}))
    ok(agent.post(PATH, {"release": 2}), 404)


def test_memory_reaches_only_its_own_subject_and_only_an_agent(flow, agent, team):
    flow.ship(add("tone"))
    ok(agent.put("subjects/alice/files/topics/pets.md", {"body": "Has a beagle called Miso"}), 201)
    asked = {"message": "What is my beagle called?", "subject": "alice"}
    assert "Miso" in texts(agent.post(PATH, asked))["recall"]
    assert "Miso" not in str(texts(agent.post(PATH, asked | {"subject": "bob"})))
    for denied in (flow.admin, team.api("agent", memory=False)):
        ok(denied.post(PATH, asked), 403)


def test_the_live_client_assembles_the_same_turn_with_memory(flow, agent, live_server, tmp_path):
    ship_shop(flow)
    ok(agent.put("subjects/alice/files/profile.md", {"body": "Lives in Ghent"}), 201)
    asked = {"message": "Can you deliver to Ghent?", "subject": "alice", "api": "anthropic"}
    with Charter(live_server.url, agent.token, cache_dir=tmp_path, memory_timeout=30) as charter:
        turn = charter.assemble("support", **asked)
    assert {"memory", "recall"} <= {block.name for block in turn.blocks}
    assert turn.to_data() == ok(agent.post(PATH, asked))


def test_a_bad_request_names_its_cause(flow, agent):
    flow.ship(add("greeting", "You work for {{shop}}."), declare(variables=["shop"]))
    given = {"variables": {"shop": "Acme"}}
    for request, cause in [
        ({}, "shop"),
        (given | {"mesage": "Hello"}, "mesage"),
        (given | {"api": "other"}, "api"),
        (given | {"sources": "crm"}, "sources"),
        (given | {"history": ["Hello"]}, "history"),
        (given | {"release": 0}, "release"),
        (given | {"subject": ""}, "subject"),
        ({"variables": {"shop": "x" * 1_000_001}}, "variables"),
    ]:
        assert cause in ok(agent.post(PATH, request), 400)["detail"]
