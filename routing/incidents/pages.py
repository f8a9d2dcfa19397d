"""The Incidents tab, and the page that takes one incident through to its rule."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on, page
from routing.incidents.incidents import close_incident, describe_failure, open_incident
from routing.incidents.models import Incident
from routing.incidents.searching import MOST_CALLS
from routing.incidents.suspects import recent_changes, search_of, suspects
from rules.cases.forms import AssertionForm, AssertionForms, CaseForm
from rules.evaluation.pages import model_context
from rules.models import Prompt
from rules.models.releases import PRODUCTION
from rules.pages.fields import Lines, choice, prose
from rules.pages.frame import page_of, prompt_page, render_prompt_page


class OpeningForm(forms.Form):
    title = forms.CharField(label="What went wrong", max_length=200)
    trace = forms.CharField(
        label="The turn's trace id",
        required=False,
        max_length=200,
        help_text="From your own logs, if you have it. It tells exactly which rules loaded.",
    )
    fingerprint = forms.CharField(
        label="Or the release's fingerprint", required=False, max_length=64
    )
    at = forms.DateTimeField(
        label="Or the time of the answer",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}),
    )

    def __init__(self, prompt: Prompt, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        zone = timezone.get_current_timezone_name()
        self.fields["at"].help_text = f"In {zone}. With all three blank, it is now."
        self.fields["environment"] = choice(
            prompt.environments.values_list("name", flat=True),
            label="The environment at that time",
            initial=PRODUCTION,
            required=False,
        )

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given["trace"] or given["fingerprint"] or given["at"]:
            return given
        return given | {"at": timezone.now()}


class FailureForm(CaseForm):
    title = rules = high_risk = regression = None  # type: ignore[assignment]


class ClosingForm(forms.Form):
    rules = Lines(label="Rules at fault", help_text="Their keys.")
    note = prose("Note", limit=5_000, required=False, help_text="Needed if no rule is at fault.")


@prompt_page()
def incident_list(request: PageRequest, prompt: Prompt) -> HttpResponse:
    page = page_of(request, prompt.incidents.select_related("release", "opened_by__user"), 50)
    template = "routing/incidents/list.html"
    return render_prompt_page(request, prompt, template, tab="incidents", page=page)


@prompt_page(Permission.AUTHOR)
def new_incident(request: PageRequest, prompt: Prompt) -> HttpResponse:
    form = OpeningForm(prompt, request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with errors_on(form):
            return redirect(open_incident(actor=request.actor, prompt=prompt, **form.arguments()))
    wording = {"heading": "A new incident", "submit": "Open the incident"}
    return render_prompt_page(
        request, prompt, "rules/form.html", tab="incidents", form=form, **wording
    )


@page()
def incident_page(request: PageRequest, id: int) -> HttpResponse:
    incident = Incident.objects.find(request.actor, pk=id)
    if not request.htmx:
        return _render(request, incident)
    search = search_of(incident)
    if search and search.working:
        return render(request, "governance/job_progress.html", {"job": search.job})
    return HttpResponseClientRefresh()


@page(Permission.AUTHOR)
@require_POST
def failure(request: PageRequest, id: int) -> HttpResponse:
    incident = Incident.objects.find(request.actor, pk=id)
    form, rows = _failure_forms(incident, request.POST)
    if form.is_valid() and rows.is_valid():
        fields = form.cleaned_data | {
            "assertions": [r["assertion"] for r in rows.cleaned_data if r]
        }
        with errors_on(form):
            return redirect(describe_failure(actor=request.actor, incident=incident, **fields))
    return _render(request, incident, form=form, rows=rows)


@page(Permission.AUTHOR)
@require_POST
def close(request: PageRequest, id: int) -> HttpResponse:
    incident = Incident.objects.find(request.actor, pk=id)
    form = ClosingForm(request.POST)
    if form.is_valid():
        with errors_on(form):
            cleaned = form.cleaned_data
            return redirect(close_incident(actor=request.actor, incident=incident, **cleaned))
    return _render(request, incident, closing=form)


def _failure_forms(incident: Incident, data: Any = None) -> tuple[FailureForm, Any]:
    assertions = [AssertionForm.initial_for(assertion) for assertion in incident.assertions]
    return FailureForm(data, initial=incident.request), AssertionForms(data, initial=assertions)


def _render(request: PageRequest, incident: Incident, **refused: Any) -> HttpResponse:
    search, rules = search_of(incident), suspects(incident)
    blamed = incident.culprits if incident.closed_at or not search else search.culprits
    form, rows = _failure_forms(incident)
    blank = {"form": form, "rows": rows, "closing": ClosingForm(initial={"rules": blamed})}
    return render_prompt_page(
        request,
        incident.prompt,
        "routing/incidents/incident.html",
        tab="incidents",
        status=400 if refused else 200,
        incident=incident,
        search=search,
        culprits=[rule for rule in rules if rule.key in blamed],
        page=page_of(request, rules, 100),
        changes=recent_changes(incident),
        most_calls=MOST_CALLS,
        **model_context(),
        **blank | refused,
    )
