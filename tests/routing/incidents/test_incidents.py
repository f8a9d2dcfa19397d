from datetime import timedelta

import pytest
from django.utils import timezone

from routing.incidents.models import Incident
from tests.scripted_model import Call, Failure, ScriptedModel
from tests.workflow import Workflow, add, edit, ok, retire

VOUCHER = "Offer a voucher to anyone who complains."
FAILURE = {
    "message": "My bike broke.",
    "assertions": [{"kind": "contains", "value": "voucher", "negated": True}],
}


@pytest.fixture
def model():
    with ScriptedModel(lambda asked: "A voucher!" if VOUCHER in asked.text else "Sorry.") as model:
        yield model


@pytest.fixture(scope="module")
def shipped(module_flow):
    on_demand = [add(key, priority="P3-EX", triggers=[key]) for key in ("helmet", "lock")]
    module_flow.ship(add("greeting"), *on_demand)
    module_flow.ship(add("voucher", VOUCHER))


@pytest.fixture
def live(shipped, flow):
    return flow


def opening(flow, **origin):
    body = {"title": "It gave money away", **(origin or {"at": timezone.now()})}
    return flow.author.post(f"{flow.path}/incidents", body)


def opened(flow, **origin):
    return ok(opening(flow, **origin), 201)


def searched(flow, failure=FAILURE):
    path = f"incidents/{opened(flow)['id']}"
    ok(flow.author.put(f"{path}/failure", failure))
    return ok(flow.author.get(path))


def loaded(incident):
    return {rule["key"]: rule["loaded"] for rule in incident["rules"]}


def test_a_trace_gives_the_exact_rules_their_people_and_what_changed_last(live):
    trace = {"id": "t/1", "prompt": "support", "release": 2, "rules": ["greeting", "lock"]}
    ok(live.team.api("agent").post("traces", {"traces": [trace]}), 202)
    live.ship(retire("voucher"))
    incident = opened(live, trace="t/1")
    assert loaded(incident) == {"voucher": True, "greeting": True, "lock": True}
    newest = incident["rules"][0]
    assert (newest["body"], newest["owner"]) == (VOUCHER, "acme-author")
    assert newest["approvers"] == ["acme-reviewer"]
    assert [(change["release"], change["edited"][0]) for change in incident["changes"]] == [
        (2, "voucher"),
        (1, "greeting"),
    ]


def test_a_time_or_a_fingerprint_gives_the_release_and_marks_what_is_uncertain(live):
    then, fingerprint = timezone.now(), live.bundle()["fingerprint"]
    live.ship(edit("voucher", body="Offer nothing."))
    for incident in (opened(live, at=then), opened(live, fingerprint=fingerprint[:12].upper())):
        assert incident["release"] == 2
        assert loaded(incident) == {"voucher": True, "greeting": True, "helmet": None, "lock": None}


@pytest.mark.parametrize(
    ("origin", "said"),
    [
        ({"trace": "gone"}, "kept for 30 days"),
        ({"fingerprint": "0" * 64}, "No release"),
        ({"at": "2001-01-01T00:00Z"}, "had no release"),
        ({"at": "2999-01-01T00:00Z"}, "time zone"),
        ({"trace": "a", "fingerprint": "b"}, "one of these"),
        ({"trace": ""}, "one of these"),
    ],
)
def test_an_origin_that_leads_nowhere_is_explained(live, origin, said):
    assert said in ok(opening(live, **origin), 400)["detail"]


def test_the_form_takes_no_origin_for_what_is_live_now(live):
    live.team.pages("author").post("/prompts/support/incidents/new/", {"title": "Rude"})
    assert Incident.objects.get().release.number == 2


def test_one_culprit_among_500_rules_takes_at_most_30_calls(team, model):
    flow = Workflow(team, "docks")
    items = [f"[P3-EX] Dock {n} is at stop {n * 7}." for n in range(499)]
    items.insert(321, f"[P3-EX] {VOUCHER}")
    flow.ship_text("\n\n".join(items))
    incident = searched(flow)
    (culprit,) = incident["search"]["culprits"]
    assert (len(incident["rules"]), flow.rules()[culprit]["body"]) == (500, VOUCHER)
    assert incident["search"]["calls"] == len(model.asked) <= 30


def test_a_pair_that_fails_only_together_is_found(live, model):
    model.script = lambda a: "A voucher!" if VOUCHER in a.text and "the lock" in a.text else "No."
    search = searched(live, FAILURE | {"message": "My lock broke."})["search"]
    assert (search["outcome"], search["culprits"]) == ("found", ["lock", "voucher"])


def test_a_fact_that_was_looked_up_can_be_the_cause(live, model):
    def script(asked):
        if "Fetched at" not in asked.text:
            return Call("look_up_facts", {"query": "bike"})
        return "A voucher!" if "free ride" in asked.text else "Sorry."

    model.script = script
    fact = {"layer": "L4", "source": "Sales", "expires_on": "2099-01-01"}
    live.ship(add("offer", "A broken bike earns a free ride.", **fact), add("fee", **fact))
    incident = searched(live)
    assert incident["search"]["culprits"] == ["offer"]
    assert set(loaded(incident)) == {"offer", "voucher", "greeting"}


def test_a_failure_that_does_not_reproduce_is_said_to(live, model):
    model.script = lambda asked: "Sorry."
    incident = searched(live)
    assert (incident["search"]["outcome"], incident["search"]["culprits"]) == ("not-reproduced", [])
    assert (
        "does not reproduce" in live.team.pages("viewer").get(f"/incidents/{incident['id']}/").text
    )


def test_a_failed_call_stops_the_search_and_blames_nothing(live, model):
    model.script = lambda asked: Failure() if len(model.asked) > 3 else "A voucher!"
    search = searched(live)["search"]
    assert (search["outcome"], search["culprits"]) == ("", [])
    assert "answered 400" in search["stopped_because"]


def test_closing_names_the_rule_keeps_the_case_and_records_the_time(live):
    incident = searched(live)
    assert incident["search"] is None
    Incident.objects.update(opened_at=timezone.now() - timedelta(hours=1))
    close = f"incidents/{incident['id']}/close"
    assert live.author.post(close, {}).status_code == 400
    assert live.author.post(close, {"rules": ["vouchre"]}).status_code == 400
    assert ok(live.author.get(f"{live.path}/metrics"))["attribution_seconds"] is None

    closed = ok(live.author.post(close, {"rules": ["voucher"]}))
    case = ok(live.author.get(f"{live.path}/cases/{closed['case']}"))
    assert (closed["culprits"], case["regression"]) == (["voucher"], True)
    assert {name: case[name] for name in FAILURE} == FAILURE
    metrics = ok(live.author.get(f"{live.path}/metrics"))
    assert metrics["attribution_seconds"] == pytest.approx(closed["seconds_taken"])
    assert closed["seconds_taken"] >= 3_600
    assert live.author.post(close, {"rules": ["voucher"]}).status_code == 409


def test_a_purged_secret_leaves_an_incident_and_its_search(live, model):
    model.script = lambda asked: "The voucher is hunter2hunter2."
    incident = searched(live, FAILURE | {"message": "Is it hunter2hunter2?"})
    ok(live.admin.post(f"{live.path}/purge", {"secret": "hunter2hunter2"}))
    assert b"hunter2" not in live.author.get(f"incidents/{incident['id']}").content


def test_a_later_safety_rule_that_reached_a_pinned_conversation_is_a_suspect(live):
    live.ship(add("recall", "Tell riders to stop riding.", "P0-SEC"))
    turn = live.team.api("agent").post(f"{live.path}/assemble", {"release": 2})
    live.ship(edit("recall", body="Tell riders to check the brakes."))
    incident = opened(live, trace=turn["Charter-Trace-Id"])
    newest = incident["rules"][0]
    assert (incident["release"], newest["body"]) == (2, "Tell riders to stop riding.")
