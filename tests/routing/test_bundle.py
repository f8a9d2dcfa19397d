import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from charter_client import Bundle, Charter, ProblemError
from charter_client.bundle_format import read_bundle
from governance.models import Token
from rules.catalogue.prompts import archive_prompt
from tests.workflow import Workflow, add, edit, ok

PATH = "prompts/support/bundle"


@pytest.fixture
def shipped(flow):
    flow.ship(add("tone", "Be brief, s'il vous plaît."))
    return flow


def roll_back(flow):
    ok(flow.reviewer.post(f"{flow.path}/environments/production/rollback", {"reason": "Bad."}))


def test_an_environment_is_missing_until_it_is_set(flow):
    flow.merge(flow.propose(add("tone")))
    assert "no release in production" in ok(flow.pipeline.get(PATH), 404)["detail"]
    assert flow.bundle(environment="staging") == flow.bundle(release=1)


def test_the_bundle_verifies_and_holds_no_facts_or_owners(flow):
    flow.ship(add("tone"), add("fee", "Delivery costs 4 euros.", layer="L4", source="Price list"))
    raw = flow.pipeline.get(PATH).content
    assert [rule["key"] for rule in read_bundle(raw)["rules"]] == ["tone"]
    assert b"4 euros" not in raw
    assert b"acme-author" not in raw


def test_plain_text_is_the_resident_text_under_an_etag_of_its_own(shipped):
    etag = shipped.pipeline.get(PATH)["ETag"]
    text = shipped.pipeline.get(PATH, HTTP_ACCEPT="text/plain", HTTP_IF_NONE_MATCH=etag)
    assert text["Content-Type"] == "text/plain; charset=utf-8"
    assert text.content.decode() == "Be brief, s'il vous plaît."


@pytest.mark.parametrize("header", ["{}", "W/{}", '"other", {}', "*"])
def test_an_unchanged_bundle_is_not_sent_again(shipped, header):
    etag = shipped.pipeline.get(PATH)["ETag"]
    again = shipped.pipeline.get(PATH, HTTP_IF_NONE_MATCH=header.format(etag))
    assert (again.status_code, again.content, again["ETag"]) == (304, b"", etag)


def test_a_new_priority_alone_gives_a_new_fingerprint_and_etag(shipped):
    old = shipped.pipeline.get(PATH)
    shipped.ship(edit("tone", priority="MEM"))
    new = shipped.pipeline.get(PATH, HTTP_IF_NONE_MATCH=old["ETag"])
    assert ok(new)["fingerprint"] != ok(old)["fingerprint"]
    assert new["ETag"] != old["ETag"]


def test_a_warm_read_is_one_query(shipped, django_assert_num_queries):
    shipped.bundle()
    with django_assert_num_queries(1):
        shipped.bundle()


def test_a_rollback_acts_on_the_next_request_and_withdraws_the_release(shipped):
    shipped.ship(add("refunds"))
    assert shipped.bundle(release=2) == shipped.bundle()
    roll_back(shipped)
    assert shipped.bundle()["release"] == 1
    ok(shipped.pipeline.get(PATH, {"release": 2}), 404)


def test_a_new_prompt_of_an_archived_name_does_not_match_the_old_etag(shipped, team):
    etag = shipped.pipeline.get(PATH)["ETag"]
    archived = archive_prompt(actor=team.actor("admin"), prompt=shipped.prompt)
    ok(shipped.pipeline.get(PATH), 404)
    ok(shipped.pipeline.get(f"prompts/{archived.slug}/bundle"), 404)
    Workflow(team).ship(add("tone", "Be thorough."))
    fetched = ok(shipped.pipeline.get(PATH, HTTP_IF_NONE_MATCH=etag))
    assert fetched["resident"]["text"] == "Be thorough."


def test_a_limited_token_reads_only_what_was_live_in_its_environments(shipped, team):
    shipped.ship(add("refunds"))
    shipped.merge(shipped.propose(add("unreleased")))
    agent = team.api("agent", prompts=["support"], environments=["production"])
    asked = [{}, {"release": 1}, {"release": 3}, {"environment": "staging"}]
    assert [agent.get(PATH, query).status_code for query in asked] == [200, 200, 404, 404]
    ok(team.api("agent", prompts=["sales"]).get(PATH), 404)


@pytest.mark.parametrize("ended", ["revoked_at", "expires_at"])
def test_a_token_that_has_ended_is_refused_even_with_a_current_etag(shipped, ended):
    etag = shipped.pipeline.get(PATH)["ETag"]
    Token.objects.filter(role="pipeline").update(**{ended: timezone.now()})
    ok(shipped.pipeline.get(PATH, HTTP_IF_NONE_MATCH=etag), 401)


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ({"environment": "1"}, 404),
        ({"release": "latest"}, 400),
        ({"release": "9" * 30}, 400),
        ({"release": 1, "environment": "production"}, 400),
    ],
)
def test_a_release_is_never_guessed(shipped, query, status):
    ok(shipped.pipeline.get(PATH, query), status)


def test_a_name_in_another_script_is_served(team):
    flow = Workflow(team, "客服")
    flow.ship(add("tone"))
    assert flow.bundle()["prompt"] == "客服"


@pytest.fixture
def pull(shipped, live_server, monkeypatch):
    monkeypatch.setenv("CHARTER_URL", live_server.url)
    monkeypatch.setenv("CHARTER_TOKEN", shipped.pipeline.token)

    def pull(*arguments):
        call_command("pull", *map(str, arguments), stdout=(printed := StringIO()))
        return printed.getvalue()

    return pull


def test_pull_writes_a_bundle_that_loads_or_prints_its_text(pull, shipped, tmp_path):
    shipped.merge(shipped.propose(add("refunds")))
    assert "support release 1" in pull("support", "-o", tmp_path / "bundle.json")
    assert Bundle.load(tmp_path / "bundle.json").fingerprint == shipped.bundle()["fingerprint"]
    assert json.loads(pull("support", "--environment", "staging", "-o", "-"))["release"] == 2
    assert pull("support", "--release", 1, "--text", "-o", "-") == "Be brief, s'il vous plaît."


def test_pulling_the_text_leaves_the_bundle_beside_it(pull, shipped, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pull("support")
    pull("support", "--text")
    assert Bundle.load("bundle.json").resident == (tmp_path / "prompt.txt").read_text()


def test_a_failed_pull_says_why_and_keeps_the_old_file(pull, shipped, tmp_path):
    file = tmp_path / "bundle.json"
    file.write_text("old")
    with pytest.raises(CommandError, match="no such prompt"):
        pull("sales", "-o", file)
    with pytest.raises(CommandError, match="Cannot write"):
        pull("support", "-o", tmp_path / "absent" / "bundle.json")
    shipped.ship(add("refunds", "Refund within thirty days."))
    content = shipped.prompt.head.content
    content.bundle = content.bundle.replace("thirty", "ninety")
    content.save()
    with pytest.raises(CommandError, match="fingerprint"):
        pull("support", "-o", file)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [(file.name, "old")]


def test_the_client_follows_releases_rollbacks_and_archiving(shipped, team, live_server, tmp_path):
    with Charter(live_server.url, team.token("agent"), cache_dir=tmp_path) as charter:
        first = charter.bundle("support")
        charter.refresh()
        assert charter.bundle("support") is first
        shipped.ship(add("fee", "Delivery costs 4 euros.", layer="L4", source="Price list"))
        charter.refresh()
        assert charter.bundle("support").release == 2
        assert "4 euros. (source: Price list)" in charter.look_up_facts("support", "delivery")
        roll_back(shipped)
        charter.refresh()
        turn = charter.assemble("support", release=2)
        assert (turn.release, turn.notes) == (1, ("release-unavailable",))
        archive_prompt(actor=team.actor("admin"), prompt=shipped.prompt)
        charter.refresh()
        with pytest.raises(ProblemError):
            charter.bundle("support")
    assert not list(tmp_path.iterdir())
