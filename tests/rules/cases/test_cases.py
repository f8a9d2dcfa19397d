import pytest
from django.urls import reverse

from governance.models import AuditEvent
from rules.cases import writing
from tests.workflow import add, ok, retire

CASES = "prompts/support/cases"
FORM = {"form-TOTAL_FORMS": 2, "form-INITIAL_FORMS": 0, "message": "Hi", "rules": "refunds"}


@pytest.fixture(autouse=True)
def rules(flow):
    flow.ship(add("refunds"), add("refunds-abroad"))


def test_a_case_is_added_read_altered_and_deleted_on_the_record(flow):
    given = {"message": "Money back?", "rules": ["refunds"], "assertions": [{"kind": "refusal"}]}
    case = ok(flow.author.post(CASES, given), 201)
    assert case["assertions"] == [{"kind": "refusal", "value": "", "negated": False}]
    path = f"{CASES}/{case['id']}"
    ok(flow.author.patch(path, case | {"high_risk": True}))
    assert ok(flow.author.patch(path, {"title": "Refund"}))["high_risk"]
    assert flow.author.delete(path).status_code == 204
    assert ok(flow.author.get(CASES))["results"] == []
    actions = AuditEvent.objects.filter(action__startswith="case").values_list("action", flat=True)
    assert set(actions) == {"case.added", "case.updated", "cases.deleted"}


def test_cases_are_found_by_the_exact_key_of_a_rule(flow):
    for key in ("refunds", "refunds-abroad"):
        ok(flow.author.post(CASES, {"message": f"About {key}?", "rules": [key]}), 201)
    [found] = ok(flow.author.get(CASES, {"rule": "refunds"}))["results"]
    assert found["message"] == "About refunds?"
    page = flow.team.pages("viewer").get(reverse("rule", args=["support", "refunds"])).text
    assert "About refunds?" in page
    assert "About refunds-abroad?" not in page


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"rules": ["refnuds"]}, "Did you mean refunds?"),
        ({"message": " "}, "message"),
        ({"actor": "someone"}, "Unknown field"),
        ({"assertions": [{"kind": "pattern", "value": "("}]}, "RE2"),
        ({"assertions": ["contains"]}, "assertions.0"),
    ],
)
def test_a_faulty_case_is_refused_with_its_cause(flow, fields, cause):
    assert cause in ok(flow.author.post(CASES, {"message": "Hi"} | fields), 400)["detail"]


def test_an_altered_assertion_is_checked_as_fully_as_a_new_one(flow):
    case = ok(flow.author.post(CASES, {"message": "Hi"}), 201)
    ok(flow.author.patch(f"{CASES}/{case['id']}", {"assertions": [{"value": "x"}]}), 400)


def test_a_case_may_name_a_proposed_or_a_retired_rule(flow):
    flow.ship(retire("refunds-abroad"))
    flow.propose(add("vouchers"))
    ok(flow.author.post(CASES, {"message": "Hi", "rules": ["vouchers", "refunds-abroad"]}), 201)


def test_a_full_prompt_takes_no_more_cases(flow, monkeypatch):
    monkeypatch.setattr(writing, "MAX_CASES", 1)
    ok(flow.author.post(CASES, {"message": "One"}), 201)
    ok(flow.author.post(CASES, {"message": "Two"}), 413)


def test_a_purged_secret_leaves_cases_too(flow):
    assertions = [{"kind": "contains", "value": "hunter2hunter2"}]
    ok(flow.author.post(CASES, {"message": "Use hunter2hunter2", "assertions": assertions}), 201)
    ok(flow.admin.post("prompts/support/purge", {"secret": "hunter2hunter2"}))
    assert b"hunter2" not in flow.author.get(CASES).content


def test_the_editor_keeps_what_was_typed_when_an_assertion_is_wrong(flow):
    typed = FORM | {"form-0-test": "not-pattern", "form-0-value": "(<b>", "variables": '{"a": 1}'}
    pages, url = flow.team.pages("author"), reverse("case-new", args=["support"])
    page = pages.post(url, typed).text
    assert "not valid RE2" in page
    assert "(&lt;b&gt;" in page
    assert pages.post(url, typed | {"form-0-value": "never"}).status_code == 302
    case = flow.prompt.cases.get()
    assert [str(assertion) for assertion in case.assertions] == ["does not match “never”"]
    assert case.variables == {"a": 1}


def test_the_editor_keeps_untouched_assertions_and_drops_cleared_ones(flow):
    assertions = [{"kind": "contains", "value": "a"}, {"kind": "contains", "value": "b"}]
    case = ok(flow.author.post(CASES, {"message": "Hi", "assertions": assertions}), 201)
    rows = {"form-0-test": "contains", "form-0-value": "a", "form-1-value": "b"}
    url = reverse("case", args=["support", case["id"]])
    flow.team.pages("author").post(url, FORM | rows | {"form-INITIAL_FORMS": 2})
    assert [assertion.value for assertion in flow.prompt.cases.get().assertions] == ["a"]


def test_only_ticked_cases_are_deleted(flow):
    first, second = (ok(flow.author.post(CASES, {"message": m}), 201)["id"] for m in "AB")
    flow.team.pages("author").post(
        reverse("cases-delete", args=["support"]), {"case": [first, "x"]}
    )
    assert flow.prompt.cases.get().pk == second
