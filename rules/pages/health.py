from collections import Counter

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from charter_client.embeddings import model_is_present
from governance.errors import InvalidError
from governance.roles import Permission
from governance.web.pages import PageRequest
from rules.catalogue.health import (
    current_health,
    findings_of,
    standing_waivers,
    waive_standing_finding,
)
from rules.models import Prompt
from rules.pages.frame import page_of, prompt_page, render_prompt_page


class WaiverForm(forms.Form):
    finding = forms.CharField()
    reason = forms.CharField(max_length=2_000)


@prompt_page()
def health_page(request: PageRequest, prompt: Prompt) -> HttpResponse:
    health = current_health(prompt)
    job = health.job if health and health.findings is None else None
    if request.htmx:
        return HttpResponse(status=204) if job and job.unfinished else HttpResponseClientRefresh()
    waivers = standing_waivers(prompt)
    findings = sorted(findings_of(health), key=lambda finding: finding.id in waivers)
    check = request.GET.get("check")
    return render_prompt_page(
        request,
        prompt,
        "rules/health.html",
        tab="health",
        job=job,
        waivers=waivers,
        checks=Counter(f.check for f in findings if f.id not in waivers).most_common(),
        page=page_of(request, [f for f in findings if check in (None, f.check)], 100),
        by_words_alone=not model_is_present(),
    )


@prompt_page(Permission.REVIEW)
@require_POST
def waive(request: PageRequest, prompt: Prompt) -> HttpResponse:
    form = WaiverForm(request.POST)
    if not form.is_valid():
        raise InvalidError("A waiver needs a reason of up to 2,000 characters.")
    waive_standing_finding(actor=request.actor, prompt=prompt, **form.cleaned_data)
    return redirect("health", prompt)
