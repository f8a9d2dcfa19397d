"""A prompt's settings, and the rare, drastic things that can be done to it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on
from rules.catalogue.keys import suggest_key
from rules.catalogue.prompts import archive_prompt
from rules.models import BudgetException, Change, Prompt
from rules.pages.entry_forms import KEY_HELP
from rules.pages.fields import ExactText, prose
from rules.pages.frame import prompt_page, render_prompt_page
from rules.releases.purge import keys_holding, purge_secret
from rules.review.emergency import MAX_CHARS, ship_emergency_rule


class EmergencyForm(forms.Form):
    body = ExactText(label="Safety rule", rows=5, max_length=MAX_CHARS)
    reason = prose("What is happening")
    key = forms.CharField(required=False, help_text=KEY_HELP)


class PurgeForm(forms.Form):
    secret = forms.CharField(widget=forms.Textarea({"rows": 2, "autocomplete": "off"}))

    def clean_secret(self) -> str:
        return self.cleaned_data["secret"].replace("\r\n", "\n")


@prompt_page()
def settings_page(request: PageRequest, prompt: Prompt) -> HttpResponse:
    exceptions = BudgetException.objects.filter(
        change__prompt=prompt, change__state=Change.State.MERGED
    )
    return render_prompt_page(
        request,
        prompt,
        "rules/settings.html",
        tab="prompt-settings",
        settings=prompt.catalogue.settings,
        exceptions=exceptions.select_related("by__user").order_by("-expires_on")[:20],
    )


@prompt_page(Permission.REVIEW)
def emergency_page(request: PageRequest, prompt: Prompt) -> HttpResponse:
    form = EmergencyForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            rule = form.cleaned_data
            rule["key"] = rule["key"] or suggest_key(prompt, rule["body"])
            return redirect(ship_emergency_rule(actor=request.actor, prompt=prompt, **rule))
    intro = (
        "Production gains this one rule at once, and nothing else from staging. "
        "The team is alerted, and the rule stays flagged until it is approved."
    )
    return _form_page(request, prompt, form, "Ship an emergency rule", intro, tab="releases")


@prompt_page(Permission.ADMINISTER)
def purge_page(request: PageRequest, prompt: Prompt) -> HttpResponse:
    form = PurgeForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            count = purge_secret(actor=request.actor, prompt=prompt, **form.cleaned_data)
            messages.success(request, f"Records that held the secret: {count}.")
            if keys_holding(prompt, **form.cleaned_data):
                messages.warning(request, "It is also part of a key, which a purge cannot alter.")
            return redirect("releases", prompt)
    intro = (
        "Revoke it first: copies that were already pulled are out of reach. This replaces it in "
        "changes, history and releases, withdraws those releases and cannot be undone."
    )
    return _form_page(request, prompt, form, "Purge a secret", intro, destructive=True)


@prompt_page(Permission.ADMINISTER)
def archive_page(request: PageRequest, prompt: Prompt) -> HttpResponse:
    if request.method == "POST":
        return redirect(archive_prompt(actor=request.actor, prompt=prompt))
    intro = (
        "Pipelines and agents that ask for it get a 404 from now on, and its name is free again. "
        "Its rules, changes and releases stay readable. This cannot be undone."
    )
    return _form_page(request, prompt, forms.Form(), "Archive this prompt", intro, destructive=True)


def _form_page(
    request: PageRequest,
    prompt: Prompt,
    form: Any,
    heading: str,
    intro: str,
    *,
    tab: str = "prompt-settings",
    destructive: bool = False,
) -> HttpResponse:
    return render_prompt_page(
        request,
        prompt,
        "rules/form.html",
        tab=tab,
        form=form,
        heading=heading,
        intro=intro,
        submit=heading,
        destructive=destructive,
    )
