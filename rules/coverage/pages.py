from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from charter_client.providers.models import model_table
from governance.errors import NotFoundError
from governance.roles import Permission
from governance.web.pages import PageRequest, page
from rules.cases.models import Case
from rules.coverage.examples import add_example
from rules.coverage.pricing import priced
from rules.coverage.reports import current_report, with_cases
from rules.models import Change, Prompt
from rules.pages.frame import page_of, prompt_page, render_prompt_page
from rules.review.gate import Gate

MISSES_A_PAGE = 50
MISSES_IN_A_PANEL = 5


def change_panel(request: PageRequest, gate: Gate) -> str:
    change = gate.change
    if change.finding_data is None:
        return ""
    report = current_report(change.prompt, change)
    all_resident = all(rule.resident for rule in gate.after.rules)
    if not report.figures or (all_resident and not report.figures["samples"]):
        return ""
    context = {
        "prompt": change.prompt,
        "change": change,
        "report": report,
        "misses": with_cases(change.prompt, report.figures["misses"][:MISSES_IN_A_PANEL]),
        "savings": priced(report, {}),
        "models": sorted(model_table()),
    }
    return render_to_string("rules/coverage/panel.html", context, request)


@prompt_page()
def prompt_coverage(request: PageRequest, prompt: Prompt) -> HttpResponse:
    return _report_page(request, prompt, None)


@page()
def change_coverage(request: PageRequest, id: int) -> HttpResponse:
    change = _find(request, id)
    return _report_page(request, change.prompt, change)


@page()
def change_savings(request: PageRequest, id: int) -> HttpResponse:
    change = _find(request, id)
    savings = priced(current_report(change.prompt, change), request.GET)
    if savings is None:
        raise NotFoundError("This change moves no rule out of residency.")
    return render(request, "rules/coverage/savings_figures.html", {"savings": savings})


@prompt_page(Permission.PROPOSE)
@require_POST
def teach(request: PageRequest, prompt: Prompt, case: int, id: int | None = None) -> HttpResponse:
    missed = Case.objects.find(request.actor, prompt=prompt, pk=case)
    change = None if id is None else Change.objects.find(request.actor, prompt=prompt, pk=id)
    change = add_example(actor=request.actor, case=missed, change=change)
    messages.success(request, "It is now an example, and so no longer counts towards coverage.")
    return redirect(change)


def _find(request: PageRequest, id: int) -> Change:
    return Change.objects.defer("edit_data").find(request.actor, pk=id)


def _report_page(request: PageRequest, prompt: Prompt, change: Change | None) -> HttpResponse:
    report = current_report(prompt, change)
    if request.htmx:
        return HttpResponse(status=204) if report.scoring else HttpResponseClientRefresh()
    misses = page_of(request, report.figures.get("misses", []), MISSES_A_PAGE)
    return render_prompt_page(
        request,
        prompt,
        "rules/coverage/page.html",
        tab="changes" if change else "coverage",
        change=change,
        report=report,
        page=misses,
        misses=with_cases(prompt, list(misses)),
    )
