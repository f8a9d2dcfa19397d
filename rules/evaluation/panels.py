"""What evaluation adds to the pages of a rule and of a change."""

from django.template.loader import render_to_string

from governance import language_model
from governance.web.pages import PageRequest
from rules.evaluation.evidence import evidence_of
from rules.evaluation.opinions import debatable
from rules.evaluation.pages import model_context
from rules.evaluation.regression import Regression
from rules.models import Rule
from rules.review.gate import Gate

BROKEN_SHOWN = 5


def rule_panel(request: PageRequest, rule: Rule) -> str:
    evidence = next((found for found in evidence_of(rule.prompt) if found.key == rule.key), None)
    if evidence is None:
        return ""
    context = {"prompt": rule.prompt, "evidence": evidence, **model_context()}
    return render_to_string("rules/evaluation/rule_panel.html", context, request)


def regression_panel(request: PageRequest, gate: Gate) -> str:
    regression = Regression(gate)
    run = regression.run
    if not (run or regression.required or (language_model.configured() and regression.possible)):
        return ""
    context = {
        "regression": regression,
        "change": gate.change,
        "run": run,
        "outdated": run and gate.change.is_open and not regression.current,
        "broken": run and gate.change.prompt.cases.filter(pk__in=run.broken[:BROKEN_SHOWN]),
        "may_judge": gate.may_judge(request.actor.member_id),
        **model_context(),
    }
    return render_to_string("rules/evaluation/regression_panel.html", context, request)


def opinion_panel(request: PageRequest, gate: Gate) -> str:
    findings = debatable(gate)
    if not findings:
        return ""
    asked = gate.change.second_opinions.select_related("job").last()
    may_ask = gate.change.is_open and language_model.configured() and request.actor.can["propose"]
    if not (asked or may_ask):
        return ""
    given = (asked and asked.opinions) or {}
    context = {
        "change": gate.change,
        "asked": asked,
        "may_ask": may_ask,
        "opinions": [(finding, given[finding.id]) for finding in findings if finding.id in given],
    }
    return render_to_string("rules/evaluation/opinion_panel.html", context, request)
