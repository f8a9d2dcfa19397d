"""Starting a slimming, and what it adds to the pages of a prompt and of a change."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string

from charter_client.catalogue import Catalogue
from governance import language_model
from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on
from rules.catalogue.shapes import MAX_BUDGET
from rules.models import Change, Prompt
from rules.pages.frame import prompt_page, render_prompt_page
from rules.pages.pictures import resident_bars
from rules.review.gate import Gate
from rules.slimming.account import moved_safety
from rules.slimming.proposing import DEFAULT_TARGET, start_slimming


class SlimForm(forms.Form):
    target = forms.IntegerField(
        min_value=1,
        max_value=MAX_BUDGET,
        initial=DEFAULT_TARGET,
        help_text="Resident characters, the routing table included.",
    )
    drafts = forms.BooleanField(
        label="Have the language model draft descriptions, examples and digests",
        required=False,
        help_text="This sends it the text that moves.",
    )


@prompt_page(Permission.PROPOSE)
def slim_page(request: PageRequest, prompt: Prompt) -> HttpResponse:
    form = SlimForm(request.POST or None, label_suffix="")
    if not language_model.configured():
        del form.fields["drafts"]
    if form.is_valid():
        with errors_on(form):
            change = start_slimming(actor=request.actor, prompt=prompt, **form.cleaned_data)
            return redirect("workbench", change.pk)
    proposals = prompt.changes.filter(kind=Change.Kind.SLIM, state=Change.State.OPEN)
    return render_prompt_page(
        request,
        prompt,
        "rules/slimming/start.html",
        tab="slim",
        form=form,
        bar=resident_bars(prompt.catalogue)[0],
        triaged=_has_baseline(prompt.catalogue),
        proposals=proposals.defer(*Change.BULKY)[:10],
    )


def change_panel(request: PageRequest, gate: Gate) -> str:
    if gate.change.kind != Change.Kind.SLIM or not gate.edits:
        return ""
    context = {"change": gate.change, "guards": moved_safety(gate.before, gate.after)}
    return render_to_string("rules/slimming/change_panel.html", context, request)


def document_panel(request: PageRequest, prompt: Prompt) -> str:
    catalogue = prompt.catalogue
    if catalogue.scenarios or not (prompt.head and request.actor.may(Permission.AUTHOR)):
        return ""
    triaged = _has_baseline(catalogue)
    if triaged and prompt.head.resident_chars <= catalogue.settings.resident_budget:
        return ""
    return render_to_string("rules/slimming/next_step.html", {"prompt": prompt, "triaged": triaged})


def _has_baseline(catalogue: Catalogue) -> bool:
    return any(rule.layer == "L0" for rule in catalogue.rules)
