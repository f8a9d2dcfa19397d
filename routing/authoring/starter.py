"""Rules to begin a prompt with, proposed as an ordinary change."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string

from charter_client.starter import starter_packs
from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on
from rules.models import Change, Prompt
from rules.pages.frame import prompt_page, render_prompt_page
from rules.review.changes import open_change
from rules.review.edits import Edit
from rules.review.instructions import as_instruction

TITLES = {
    "principles": "Principles",
    "charts": "Charts, if your interface draws them",
    "ready-replies": "Ready replies, given without calling a model",
}


class StarterForm(forms.Form):
    rules = forms.MultipleChoiceField(
        error_messages={
            "required": "Choose at least one rule.",
            "invalid_choice": "%(value)s is not on offer. The prompt may have it already.",
        }
    )

    def __init__(self, prompt: Prompt, data: Any) -> None:
        super().__init__(data)
        held = prompt.catalogue.rules_by_key
        self.packs = {
            TITLES[name]: [rule for rule in pack if rule.key not in held]
            for name, pack in starter_packs().items()
        }
        self.offered = {rule.key: rule for pack in self.packs.values() for rule in pack}
        self.fields["rules"].choices = [(key, key) for key in self.offered]  # type: ignore[attr-defined]
        self.initial["rules"] = [rule.key for rule in self.packs[TITLES["principles"]]]

    def edits(self) -> list[dict[str, Any]]:
        return [
            as_instruction(Edit("rule", key, None, rule))
            for key, rule in self.offered.items()
            if key in self.cleaned_data["rules"]
        ]


def starter_panel(request: PageRequest, prompt: Prompt) -> str:
    if prompt.catalogue.rules or prompt.archived_at or not request.actor.may(Permission.PROPOSE):
        return ""
    if prompt.changes.filter(state=Change.State.OPEN).exists():
        return ""
    return render_to_string("routing/starter_panel.html", {"prompt": prompt})


@prompt_page(Permission.PROPOSE)
def starter_page(request: PageRequest, prompt: Prompt) -> HttpResponse:
    form = StarterForm(prompt, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_on(form):
            title = "Add rules from the starter pack"
            change = open_change(
                actor=request.actor, prompt=prompt, title=title, edits=form.edits()
            )
            return redirect(change)
    return render_prompt_page(request, prompt, "routing/starter.html", tab="prompt", form=form)
