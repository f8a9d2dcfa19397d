import pytest

from governance.api.problems import field_errors
from tests.team import Api


def detail(reply, status):
    assert (reply.status_code, reply["Content-Type"]) == (status, "application/problem+json")
    assert reply.json()["status"] == status
    return reply.json()["detail"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"name": ', "JSON parse error"),
        (b'{"name": "\xff"}', "JSON parse error"),
        (b"[]", "JSON object"),
        (b'{"name": "a\\u0000"}', "NUL"),
        (b'{"a\\u0000": 1}', "NUL"),
        (b'{"name": "\\ud800"}', "surrogate"),
        (b'{"name": 1e999}', "too large"),
        (b'{"name": NaN}', "JSON parse error"),
        pytest.param(b'{"a":' * 65 + b"1" + b"}" * 65, "64 levels", id="deep"),
        pytest.param(b"[" * 100_000, "64 levels", id="deeper than the stack"),
    ],
)
def test_json_that_cannot_be_stored_is_refused_with_the_cause(team, body, cause):
    reply = team.api("admin").post("tokens", body, content_type="application/json")
    assert cause in detail(reply, 400)


def test_every_kind_of_refusal_is_a_problem(team, settings):
    api = team.api("viewer")
    assert "nothing at this address" in detail(api.get("nowhere"), 404)
    assert "no such token" in detail(api.delete("tokens/0"), 404)
    assert "PUT" in detail(api.put("tokens"), 405)
    assert "text/plain" in detail(api.post("tokens", "x", content_type="text/plain"), 415)
    assert "NUL" in detail(api.get("audit?actor=%00"), 400)
    assert "may not" in detail(team.api("agent").get("members"), 403)
    settings.MAX_REQUEST_BYTES = 10
    assert "at most" in detail(api.post("tokens", {"name": "x" * 20}), 413)


def test_an_unknown_token_gets_a_challenge(db):
    reply = Api("charter_unknown").get("members")
    assert "unknown" in detail(reply, 401)
    assert reply["WWW-Authenticate"] == "Bearer"


def test_a_browser_session_is_not_an_api_credential(team):
    assert "Send a token" in detail(team.pages("admin").get("/api/v1/members"), 401)


def test_nested_errors_are_named_by_path():
    nested = {"edits": [{}, {"rule": {"key": ["Bad."], "non_field_errors": ["Odd."]}}]}
    assert list(field_errors(nested)) == [("edits.1.rule.key", "Bad."), ("edits.1.rule", "Odd.")]
