import json
from contextlib import ExitStack
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from charter_client.render import resident_text
from governance.jobs.runner import MAX_ATTEMPTS, MODEL_JOBS_AT_ONCE, run, using_language_model
from governance.server.demo_tenant import run_demo
from rules.models import Change
from rules.review.changes import close_change
from rules.review.gate import Gate
from rules.slimming import proposing
from rules.slimming.proposing import slim_job, start_slimming
from tests.rules.slimming.library import TARGET, TEXT, holding
from tests.scripted_model import Failure, ScriptedModel
from tests.workflow import add, codes, edit, ok

DRAFT = {"description": "Drafted line", "examples": ["Is this drafted?"], "digest": "Be fair."}


@pytest.fixture
def flow(flow):
    flow.ship_text(TEXT)
    return flow


def slim(flow, **body):
    return flow.read(ok(flow.author.post(f"{flow.path}/slim", body), 201))


def summary(change):
    return Change.objects.get(pk=change["id"]).comments.get().text


def key_of(flow, words):
    return holding(flow.prompt.catalogue, words).key


def test_a_proposal_is_an_ordinary_change(flow):
    started = ok(flow.pipeline.post(f"{flow.path}/slim", {"target": TARGET}), 201)
    assert codes(started) == {"checking", "approval"}
    change = flow.read(started)
    assert codes(change) == {"approval"}
    assert change["resident"]["after"] <= TARGET
    ok(flow.promote(flow.merge(change)["release"]))
    assert flow.bundle()["resident"]["chars"] == change["resident"]["after"]


def test_a_resident_rule_added_to_a_slimming_needs_answers(flow):
    change = slim(flow, target=TARGET)
    edits = [*change["edits"], add("tone", "Be kind.")]
    grown = ok(flow.author.patch(f"changes/{change['id']}", {"edits": edits}))
    assert "answers" in codes(flow.read(grown))


def test_answers_given_while_it_is_checking_do_not_cut_the_proposal_short(flow, team):
    change = start_slimming(actor=team.actor("author"), prompt=flow.prompt, target=TARGET)
    answered = ok(flow.author.patch(f"changes/{change.pk}", {"answers": {"necessity": "Yes."}}))
    assert "checking" in codes(answered)
    run(change.job_id)
    assert flow.read(answered)["resident"]["after"] <= TARGET


def test_the_cost_of_a_slimming_is_stated_once(flow, team):
    change, pages = slim(flow, target=TARGET), team.pages("author")
    assert "Cost of a million turns" in pages.get(reverse("change", args=[change["id"]])).text
    caching = pages.get(reverse("cache-cost", args=[change["id"]])).text
    assert "lost from" in caching
    assert "million" not in caching


def test_with_nothing_to_propose_the_change_closes_and_says_why(flow):
    change = slim(flow)
    assert (change["state"], change["blockers"], change["edits"]) == ("closed", [], [])
    assert "already within 5,000" in summary(change)


def test_a_file_that_always_applies_stays_resident(flow):
    flow.ship_text(f"---\nalwaysApply: true\n---\n{TEXT}\nSay goodbye.\n")
    assert "marked alwaysApply" in summary(slim(flow, target=TARGET))
    flow.ship_text(TEXT)
    assert slim(flow, target=TARGET)["resident"]["after"] <= TARGET


def test_the_demo_has_a_proposal_that_meets_its_target(db):
    run_demo()
    change = Change.objects.get(kind="slim")
    run(change.job_id)
    change.refresh_from_db()
    assert change.edits
    assert len(resident_text(Gate(change).after)) <= change.slimming.target


def test_a_target_out_of_reach_gets_the_nearest_proposal(flow):
    flow.ship(edit(key_of(flow, "password"), priority="P0-SEC"))
    change = slim(flow, target=10)
    assert codes(change) == {"approval"}
    assert "cannot be met safely" in summary(change)


@pytest.mark.parametrize("body", [{"target": 0}, {"target": "x"}, {"goal": 9}, {"drafts": True}])
def test_a_bad_request_opens_no_change(flow, body):
    assert flow.author.post(f"{flow.path}/slim", body).status_code in (400, 422)
    assert not Change.objects.filter(kind="slim").exists()


def test_a_prompt_with_no_release_is_refused(flow):
    flow.author.post("prompts", {"slug": "empty"})
    assert "Merge its import" in ok(flow.author.post("prompts/empty/slim", {}), 409)["detail"]


def test_the_job_can_be_repeated_and_leaves_a_closed_change_alone(flow, team):
    actor = team.actor("author")
    done, closed = (start_slimming(actor=actor, prompt=flow.prompt, target=TARGET) for _ in "12")
    close_change(actor=actor, change=closed)
    for change in (done, done, closed):
        slim_job(change.job, change.pk)
        change.refresh_from_db()
    assert (done.revision, done.comments.count(), closed.edits) == (2, 1, [])


def test_a_job_that_keeps_failing_closes_its_change(flow, team, monkeypatch):
    monkeypatch.setattr(proposing, "slim", lambda *_: 1 / 0)
    change = start_slimming(actor=team.actor("author"), prompt=flow.prompt, target=TARGET)
    for _ in range(MAX_ATTEMPTS):
        run(change.job_id)
    assert flow.read({"id": change.pk})["state"] == "closed"


def test_drafts_fit_the_target_and_are_marked(flow, team):
    with ScriptedModel(lambda asked: f"```json\n{json.dumps(DRAFT)}\n```") as model:
        change = slim(flow, target=500, drafts=True)
    assert "<untrusted-data" in model.asked[0].user
    assert change["resident"]["after"] <= 500
    assert f"bring it to {change['resident']['after']}." in summary(change)
    assert "answers" in codes(change)
    page = team.pages("viewer").get(f"/workbench/{change['id']}/").text
    assert all(text in page for text in ("Drafted line", "Is this drafted?", "Be fair.", ">draft<"))


@pytest.mark.parametrize(
    ("answer", "state", "said"),
    [("No idea.", "open", "no usable drafts"), (Failure(), "closed", "slim without drafts")],
)
def test_a_model_that_gives_no_drafts_is_reported(flow, answer, state, said):
    with ScriptedModel(lambda asked: answer):
        change = slim(flow, target=TARGET, drafts=True)
    assert change["state"] == state
    assert said in summary(change)


def test_only_a_slimming_with_drafts_waits_for_a_busy_model(flow):
    with ScriptedModel() as model, ExitStack() as busy:
        for _ in range(MODEL_JOBS_AT_ONCE):
            busy.enter_context(using_language_model())
        assert slim(flow, target=TARGET)["edits"]
        assert "checking" in codes(slim(flow, target=TARGET, drafts=True))
    assert not model.asked


def test_a_move_is_a_new_revision_and_coverage_follows(flow, team):
    key = key_of(flow, "Printers")
    flow.prompt.cases.create(message="Xerox?", rules=[key], created_by=team.member("author"))
    change, pages = slim(flow, target=TARGET), team.pages("author")
    bench = f"/workbench/{change['id']}/"
    assert "This will go out of date" in pages.get(bench).text
    assert ">0%" in pages.get(f"{bench}coverage/").text
    pages.post(f"{bench}move/", {"move": f"L1:{key}"})
    assert ">0%" not in pages.get(f"{bench}coverage/").text
    assert flow.read(change)["revision"] == change["revision"] + 1
    assert pages.post(f"{bench}move/", {"move": "L9:nothing"}).status_code in (400, 422)


def test_triage_sets_owners_at_once_and_proposes_priorities(flow, team):
    guard, owned = key_of(flow, "password"), key_of(flow, "Printers")
    given = {f"safety-{guard}": "on", f"owner-{owned}": "acme-reviewer"}
    team.pages("author").post(f"/prompts/{flow.slug}/triage/", given)
    assert flow.rules()[owned]["owner"] == "acme-reviewer"
    assert flow.rules()[guard]["layer"] == "L1"
    flow.merge({"id": Change.objects.get(state="open").pk})
    assert [key for key, rule in flow.rules().items() if rule["layer"] == "L0"] == [guard]


@pytest.mark.django_db(transaction=True)
def test_the_command_waits_for_the_proposal(flow, live_server, monkeypatch):
    monkeypatch.setenv("CHARTER_URL", live_server.url)
    monkeypatch.setenv("CHARTER_TOKEN", flow.pipeline.token)
    call_command("slim", flow.slug, "--target", TARGET, stdout=(out := StringIO()))
    assert "none is dropped" in out.getvalue()
    assert "It needs 2 approvals" in out.getvalue()
    with pytest.raises(CommandError, match="no such prompt"):
        call_command("slim", "missing")
