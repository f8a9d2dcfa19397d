from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django import forms
from django.contrib import messages
from django.forms.utils import flatatt
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from charter_client.catalogue import Rule
from governance.models import Member
from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on
from rules.models import Prompt
from rules.pages.frame import page_of, prompt_page, render_prompt_page
from rules.slimming.triage import apply_triage, sections, suggestions

RULES_A_PAGE = 1_500


class OwnerSelect(forms.Select):
    """Django renders a template for each option, and here every section lists every member."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        choices: Any = tuple(self.choices)
        options = _options(choices, value)
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs), options)


@lru_cache(maxsize=1)
def _options(choices: tuple[tuple[str, str], ...], chosen: str | None) -> SafeString:
    marked = ((value, " selected" * (value == chosen), label) for value, label in choices)
    return format_html_join("", '<option value="{}"{}>{}</option>', marked)


class TriageForm(forms.Form):
    """Each field is named by a rule's key, so a merge meanwhile cannot shift what it means."""

    def __init__(
        self, data: Any, prompt: Prompt, rules: Sequence[Rule], names: list[str], *, tick: str
    ) -> None:
        super().__init__(data)
        owners = dict(prompt.rules.values_list("key", "owner__user__username"))
        choices = [("", "Leave as it is"), *((name, name) for name in names)]
        self.suggested = []
        for found in suggestions(prompt.catalogue, rules):
            ticked = {"all": True, "none": False}.get(tick, found.for_baseline)
            name = f"safety-{found.keys[0]}"
            self.fields[name] = forms.BooleanField(required=False, initial=ticked)
            self.suggested.append((found, self[name]))
        self.sections = []
        for heading, keys in sections(rules).items():
            name = f"owner-{keys[0]}"
            self.fields[name] = forms.ChoiceField(
                label=heading, choices=choices, required=False, widget=OwnerSelect
            )
            now = sorted({owners[key] for key in keys if owners.get(key)})
            self.sections.append((keys, ", ".join(now), self[name]))

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        owners: defaultdict[str, list[str]] = defaultdict(list)
        for keys, _, field in self.sections:
            if owner := given[field.name]:
                owners[owner] += keys
        safety = [key for found, field in self.suggested if given[field.name] for key in found.keys]
        return {"safety": safety, "owners": owners}


@prompt_page(Permission.AUTHOR)
def triage_page(request: PageRequest, prompt: Prompt) -> HttpResponse:
    members = Member.objects.visible_to(request.actor).active().select_related("user")
    data = request.POST if request.method == "POST" else None
    page, names = page_of(request, prompt.catalogue.rules, RULES_A_PAGE), sorted(map(str, members))
    form = TriageForm(data, prompt, page, names, tick=request.GET.get("tick", ""))
    if form.is_valid():
        with errors_on(form):
            arguments = form.arguments()
            change = apply_triage(actor=request.actor, prompt=prompt, **arguments)
            if arguments["owners"]:
                messages.success(request, "The owners are saved.")
            return redirect(change) if change else redirect("slim", prompt.slug)
    return render_prompt_page(
        request, prompt, "rules/slimming/triage.html", tab="triage", form=form, page=page
    )
