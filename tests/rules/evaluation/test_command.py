import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.rules.evaluation.lab import contains
from tests.scripted_model import Failure
from tests.workflow import retire


@pytest.fixture
def lab(committed_lab):
    return committed_lab


@pytest.fixture
def evaluate(live_server, lab, monkeypatch):
    monkeypatch.setenv("CHARTER_URL", live_server.url)
    monkeypatch.setenv("CHARTER_TOKEN", lab.flow.team.token("pipeline"))
    lab.cases(6, "signature")

    def evaluate(*arguments):
        printed = StringIO()
        try:
            call_command("evaluate", "support", *arguments, stdout=printed)
        except CommandError as error:
            return error.returncode, printed.getvalue() + str(error)
        return 0, printed.getvalue()

    return evaluate


def test_the_exit_code_tells_passed_from_failed_from_unfinished(lab, evaluate):
    code, printed = evaluate("--estimate")
    assert (code, "Estimate: 6 calls" in printed, lab.model.asked) == (0, True, [])
    assert evaluate("--cap", "5")[0] == 2
    code, printed = evaluate()
    assert (code, "signature: 6 of 6 (61% to 100%)" in printed) == (0, True)

    lab.cases(2, topic="mood", assertions=[contains("hooray")])
    assert (evaluate()[0], evaluate("--at-least", "75")[0]) == (1, 0)
    lab.cases(1, topic="more")
    lab.model.script = lambda asked: Failure()
    assert evaluate("--at-least", "0")[0] == 2
    assert evaluate("--environment", "nowhere")[0] == 2


def test_it_runs_an_ab_test_and_a_regression(lab, evaluate):
    code, printed = evaluate("--ab", "--format", "json")
    assert (code, json.loads(printed)["scores"][0]["verdict"]) == (0, "effective")
    code, printed = evaluate("--change", str(lab.flow.propose(retire("signature"))["id"]))
    assert (code, "breaks cases" in printed) == (1, True)
