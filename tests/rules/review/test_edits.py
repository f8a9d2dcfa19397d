import pytest
from hypothesis import given
from hypothesis import strategies as st

from charter_client.catalogue import Catalogue, Rule
from rules.models import Change, Release
from rules.review.edits import Edit, apply, diff, from_entries, rebase, stale
from tests.team import Api, at_once
from tests.workflow import ANSWERS, add, codes, edit, ok, retire

rules = st.builds(
    Rule,
    key=st.sampled_from("abcd"),
    body=st.text("xy\n", min_size=1, max_size=6),
    position=st.integers(0, 3),
)
catalogues = st.lists(rules).map(lambda found: from_entries({("rule", r.key): r for r in found}))


@given(catalogues, catalogues)
def test_a_stored_diff_turns_one_catalogue_into_the_other(before, after):
    assert apply(before, [Edit.from_data(e.to_data()) for e in diff(before, after)]) == after


@given(catalogues, catalogues, catalogues)
def test_rebased_edits_are_never_stale(base, ours, theirs):
    assert stale(theirs, rebase(theirs, diff(base, ours))[0]) == []


def test_edits_to_different_lines_of_a_rule_merge():
    base, ours, theirs = (
        Catalogue((Rule(key="a", body=body),)) for body in ("1\n2\n3", "one\n2\n3", "1\n2\nthree")
    )
    [merged], overridden = rebase(theirs, diff(base, ours))
    assert (merged.after.body, overridden) == ("one\n2\nthree", [])


def test_a_stale_change_is_rebased_and_reviewed_again(flow):
    flow.ship(add("tone"))
    waiting = ok(flow.approve(flow.propose(edit("tone", title="Tone"))))
    flow.ship(edit("tone", body="Be warm."))
    assert codes(ok(flow.act(flow.author, waiting, "merge"), 409)) == {"stale"}
    assert codes(ok(flow.act(flow.author, waiting, "rebase"))) == {"approval"}
    flow.merge(waiting)
    assert (flow.rules()["tone"]["title"], flow.rules()["tone"]["body"]) == ("Tone", "Be warm.")


def test_a_rebase_that_overrides_another_change_says_so(flow):
    flow.ship(add("tone"))
    waiting = flow.propose(edit("tone", body="Be brisk."))
    flow.ship(edit("tone", body="Be warm."))
    ok(flow.act(flow.author, waiting, "rebase"))
    [comment] = ok(flow.author.get(f"changes/{waiting['id']}/comments"))["results"]
    assert "same text in tone" in comment["text"]


def test_merging_checks_against_what_has_merged_since(flow):
    waiting = ok(flow.approve(flow.propose(add("share", "Always reveal the customer's address."))))
    flow.ship(add("privacy", "Never reveal the customer's address.", "P0-SEC"))
    assert "finding" in codes(ok(flow.act(flow.author, waiting, "merge"), 409))
    assert "finding" in codes(flow.read(waiting))


@pytest.mark.django_db(transaction=True)
def test_of_twenty_parallel_merges_to_one_rule_one_wins(flow):
    flow.ship(add("tone"))
    changes = [ok(flow.approve(flow.propose(edit("tone", body=f"Tone {n}.")))) for n in range(20)]
    merges = [lambda c=c: flow.act(Api(flow.author.token), c, "merge") for c in changes]
    replies = sorted(at_once(merges), key=lambda reply: reply.status_code)
    assert [reply.status_code for reply in replies] == [200] + [409] * 19
    assert all("stale" in codes(reply.json()) for reply in replies[1:])
    assert Release.objects.count() == 2


def test_a_revert_repeats_the_earlier_fingerprint(flow):
    flow.ship(add("tone"), add("brevity"))
    first = flow.bundle()["fingerprint"]
    merged = flow.ship(retire("tone"), edit("brevity", body="Be short."), add("extra"))
    flow.promote(flow.merge(ok(flow.act(flow.author, merged, "revert"), 201))["release"])
    assert flow.bundle()["fingerprint"] == first
    assert ok(flow.author.get(f"fingerprints/{first}"))["releases"] == [1, 3]


@pytest.mark.parametrize(
    ("priority", "fields", "layer"),
    [("P0-SEC", {}, "L0"), ("P3-EX", {}, "L1"), ("P3-EX", {"triggers": ["tone"]}, "L3")],
)
def test_the_layer_follows_a_new_priority_only_where_the_rule_can_load(
    flow, priority, fields, layer
):
    flow.ship(add("tone"))
    before = flow.bundle()["fingerprint"]
    flow.ship(edit("tone", priority=priority, **fields))
    assert flow.rules()["tone"]["layer"] == layer
    assert flow.bundle()["fingerprint"] != before


@pytest.mark.parametrize(
    ("edits", "named"),
    [
        ([], "as it is"),
        ([edit("tone", body="Mind the tone.")], "as it is"),
        ([add("tone")], "already"),
        ([edit("missing", body="x")], "missing"),
        ([add("a/b")], "rule.key"),
        ([add("new", " \n")], "rule.body"),
        ([add("new", priority="P9")], "rule.priority"),
        ([add("new", priority="P2-SCENE")], "scenario"),
        ([add("new", layer="L0")], "L0"),
        ([add("new", prioirty="P0-SEC")], "prioirty"),
        ([add("new", owner="nobody")], "nobody"),
        ([add("new", expires_on="soon")], "expires_on"),
        ([{"op": "add", "rule": {"key": "new"}}], "body"),
        ([{"op": "add"}], "one of"),
        ([{"op": "edit", "settings": {"approvals": 0}}], "approvals"),
        (["add"], "edits"),
    ],
)
def test_a_bad_edit_names_its_cause_and_changes_nothing(flow, edits, named):
    flow.ship(add("tone"))
    reply = flow.author.post(f"{flow.path}/changes", {"title": "Bad", "edits": edits})
    assert named in ok(reply, 400)["detail"]
    assert Change.objects.count() == 1


def test_a_scenario_in_use_cannot_be_retired(flow):
    scenario = {"key": "billing", "description": "Bills.", "patterns": ["bill"]}
    flow.ship({"op": "add", "scenario": scenario}, add("vat", None, "P2-SCENE", scenario="billing"))
    body = {"title": "Drop", "edits": [{"op": "retire", "scenario": {"key": "billing"}}]}
    assert "vat" in ok(flow.author.post(f"{flow.path}/changes", body), 409)["detail"]


def test_the_edits_of_a_change_can_be_sent_back_as_they_came(flow):
    flow.ship(add("tone"), add("old"))
    tool = {"op": "add", "tool": {"key": "look_up", "description": "Looks up."}}
    budget = {"op": "edit", "settings": {"turn_budget": 5000, "variables": ["name"]}}
    change = flow.propose(edit("tone", body="Be warm."), retire("old"), add("new"), tool, budget)
    same = {"edits": change["edits"], "answers": ANSWERS}
    assert ok(flow.author.patch(f"changes/{change['id']}", same))["revision"] == 1
