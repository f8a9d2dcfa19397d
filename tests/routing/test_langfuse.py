"""The real Langfuse SDK against a running server."""

import uuid

import pytest
from langfuse import Langfuse
from langfuse.api import NotFoundError, UnauthorizedError

from tests.routing.shop import ship_shop
from tests.team import Api
from tests.workflow import Workflow, add, ok


@pytest.fixture
def connect(live_server):
    def connect(token):
        # The SDK keeps one client for each public key.
        return Langfuse(
            public_key=uuid.uuid4().hex,
            secret_key=token,
            base_url=live_server.url,
            tracing_enabled=False,
        )

    return connect


def test_labels_are_environments_and_versions_are_releases(flow, team, connect):
    flow.ship(add("greeting", "You work for {{shop}}."))
    flow.merge(flow.propose(add("tone")))
    langfuse = connect(team.token("agent"))
    assert langfuse.auth_check()
    live = langfuse.get_prompt("support")
    assert (live.version, live.labels) == (1, ["production"])
    assert live.compile(shop="Acme") == "You work for Acme."
    assert live.config == {"fingerprint": flow.bundle()["fingerprint"]}
    for which in {"label": "staging"}, {"label": "latest"}, {"version": 2}:
        assert langfuse.get_prompt("support", **which).prompt.endswith("Mind the tone.")


def test_a_name_can_add_a_scenario(team, connect):
    flow = Workflow(team, "客服")
    ship_shop(flow)
    langfuse = connect(team.token("agent"))
    text = langfuse.get_prompt("客服/refunds").prompt
    assert text.startswith(flow.bundle()["resident"]["text"])
    assert "Refunds are possible for thirty days." in text
    with pytest.raises(NotFoundError):
        langfuse.get_prompt("客服/unknown")


def test_a_withdrawn_release_and_a_wrong_key_raise_the_sdks_own_errors(flow, team, connect):
    flow.ship(add("tone"))
    flow.ship(add("emoji"))
    ok(flow.reviewer.post(f"{flow.path}/environments/production/rollback", {"reason": "Bad."}))
    with pytest.raises(NotFoundError):
        connect(team.token("agent")).get_prompt("support", version=2)
    with pytest.raises(UnauthorizedError):
        connect("wrong").auth_check()


def test_errors_have_langfuses_fields(flow):
    path = "/api/public/v2/prompts/support"
    refusal = ok(flow.pipeline.get(path, {"label": "staging", "version": 1}), 400)
    assert (refusal["error"], refusal["message"]) == ("Bad Request", refusal["detail"])
    assert "token" in ok(Api("wrong").get(path), 401)["message"]
