"""The Evidence tab, a run's page, and what their buttons do."""

from math import ceil
from typing import Any

from django import forms
from django.db.models import Case, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from governance import language_model
from governance.errors import InvalidError
from governance.roles import Permission
from governance.web.pages import PageRequest, page
from rules.evaluation import runs
from rules.evaluation.evidence import evidence_of
from rules.evaluation.models import Run, SecondOpinion, Trial
from rules.evaluation.opinions import ask_second_opinion
from rules.evaluation.regression import accept_regression, start_regression
from rules.evaluation.scoring import REPEATS
from rules.models import Change, Prompt
from rules.pages.frame import page_of, prompt_page, render_prompt_page

RUNS_SHOWN = 20
TRIALS_A_PAGE = 50
HEADROOM = 1.25
"""The estimate cannot know which answers will first call a tool."""


class CapForm(forms.Form):
    cap = forms.IntegerField(min_value=1, max_value=runs.MOST_CALLS)


class AcceptForm(forms.Form):
    reason = forms.CharField(max_length=2_000)


def model_context() -> dict[str, str]:
    model = language_model.model() if language_model.configured() else ""
    return {"model": model, "how_to_set": language_model.HOW_TO_SET}


@prompt_page()
def evidence_page(request: PageRequest, prompt: Prompt) -> HttpResponse:
    recent = Run.objects.filter(prompt=prompt).select_related("release", "job", "started_by__user")
    return render_prompt_page(
        request,
        prompt,
        "rules/evaluation/evidence.html",
        tab="evidence",
        page=page_of(request, evidence_of(prompt), 200),
        tests=runs.tests_of(prompt).count(),
        runs=recent[:RUNS_SHOWN],
        **model_context(),
    )


@page()
def run_page(request: PageRequest, id: int) -> HttpResponse:
    run = _run(request, id)
    if request.htmx:
        if run.state != "running":
            return HttpResponseClientRefresh()
        return render(request, "rules/evaluation/progress.html", {"run": run})
    return render_prompt_page(
        request,
        run.prompt,
        "rules/evaluation/run.html",
        tab="evidence",
        run=run,
        page=page_of(request, _worth_reading(run), TRIALS_A_PAGE),
        suggested_cap=_suggested_cap(run),
        most_calls=runs.MOST_CALLS,
    )


@prompt_page(Permission.PROPOSE)
@require_POST
def adherence(request: PageRequest, prompt: Prompt) -> HttpResponse:
    return redirect(runs.start_adherence(actor=request.actor, prompt=prompt))


@prompt_page(Permission.PROPOSE)
@require_POST
def ab(request: PageRequest, prompt: Prompt) -> HttpResponse:
    keys = request.POST.getlist("rule")
    return redirect(runs.start_ab(actor=request.actor, prompt=prompt, rules=keys))


@page(Permission.PROPOSE)
@require_POST
def regression(request: PageRequest, id: int) -> HttpResponse:
    change = Change.objects.find(request.actor, pk=id)
    return redirect(start_regression(actor=request.actor, change=change))


@page(Permission.PROPOSE)
@require_POST
def resume(request: PageRequest, id: int) -> HttpResponse:
    run = _run(request, id)
    return redirect(runs.continue_run(actor=request.actor, run=run, **_posted(request, CapForm)))


@page(Permission.PROPOSE)
@require_POST
def cancel(request: PageRequest, id: int) -> HttpResponse:
    return redirect(runs.cancel_run(actor=request.actor, run=_run(request, id)))


@page(Permission.REVIEW)
@require_POST
def accept(request: PageRequest, id: int) -> HttpResponse:
    run = _run(request, id)
    accept_regression(actor=request.actor, run=run, **_posted(request, AcceptForm))
    return redirect("change", run.change_id)


@page()
def second_opinion(request: PageRequest, id: int) -> HttpResponse:
    """POST asks for one, and GET is polled until it is there."""
    change = Change.objects.find(request.actor, pk=id)
    if request.method == "POST":
        ask_second_opinion(actor=request.actor, change=change)
        return redirect(change)
    asked = SecondOpinion.objects.filter(change=change).last()
    return HttpResponse(status=204) if asked and asked.working else HttpResponseClientRefresh()


def _run(request: PageRequest, id: int) -> Run:
    return Run.objects.select_related("prompt", "release", "job").find(request.actor, pk=id)


def _worth_reading(run: Run) -> QuerySet[Trial]:
    """The answers of one case stand together, and the cases that went wrong come first."""
    trials = run.trials.exclude(outcome=Trial.Outcome.PENDING)
    errors = trials.filter(outcome=Trial.Outcome.ERROR)
    failures = trials.filter(outcome=Trial.Outcome.FAILED, arm=Trial.Arm.TESTED)
    rank = Case(
        When(case__in=run.broken, then=0),
        When(case__in=errors.values("case"), then=1),
        When(case__in=failures.values("case"), then=2),
        default=3,
    )
    return trials.order_by(rank, "case", "id")


def _suggested_cap(run: Run) -> int:
    """Enough to finish, with what the estimate leaves out: failed calls, and repeats."""
    more, total = run.estimated_calls or 0, run.progress["total"]
    if run.calls:
        left = run.trials.filter(outcome__in=[Trial.Outcome.PENDING, Trial.Outcome.ERROR]).count()
        more = left * max(1, ceil(more / (total or 1)))
    elif run.kind == Run.Kind.REGRESSION:
        more += len(REPEATS) * total
    return min(max(run.calls + ceil(max(more, 1) * HEADROOM), run.cap), runs.MOST_CALLS)


def _posted(request: PageRequest, form_class: type[forms.Form]) -> dict[str, Any]:
    form = form_class(request.POST)
    for field in form:
        if field.errors:
            raise InvalidError(f"{field.label}: {field.errors[0]}")
    return form.cleaned_data
