"""Editing, which starts or extends a change and never touches a release."""

from contextlib import suppress
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from charter_client.catalogue import Catalogue
from governance.errors import CharterError, NotFoundError
from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on
from rules.models import Change, Prompt
from rules.pages.entry_forms import FORMS, EntryForm
from rules.pages.frame import prompt_page, render_prompt_page
from rules.pages.pictures import resident_bars
from rules.review.changes import extend_change, open_change
from rules.review.edits import apply, entries
from rules.review.instructions import Instruction, follow


class DestinationForm(forms.Form):
    change = forms.ModelChoiceField(
        Change.objects.none(), label="Add to", required=False, empty_label="A new change"
    )

    def __init__(self, request: PageRequest, prompt: Prompt) -> None:
        asked = request.POST.get("change", request.GET.get("change", ""))
        super().__init__({"change": asked}, label_suffix="")
        changes = prompt.changes.filter(state=Change.State.OPEN)
        offered = changes.filter(editors=request.member)
        with suppress(ValueError):
            offered = (offered | changes.filter(pk=asked)).distinct()
        field: Any = self.fields["change"]
        field.queryset = offered.defer(*Change.BULKY)
        field.label_from_instance = lambda change: f"Change {change.pk}: {change.title}"


@prompt_page(Permission.PROPOSE)
def editor(request: PageRequest, prompt: Prompt, kind: str) -> HttpResponse:
    destination = DestinationForm(request, prompt)
    change = destination.cleaned_data["change"] if destination.is_valid() else None
    start = apply(prompt.catalogue, change.edits) if change else prompt.catalogue
    key = request.GET.get("key", "")
    current = _current(start, kind, key)
    form = FORMS[kind](request.POST or None, current, prompt)
    if not request.htmx and form.is_bound and destination.is_valid():
        with errors_on(form):
            if "retire" in request.POST:
                retire = {"op": "retire", kind: {"key": key}}
                return redirect(_propose(request, prompt, change, retire))
            if form.is_valid():
                return redirect(_propose(request, prompt, change, form.instruction()))
    before, after = resident_bars(prompt.catalogue, _preview(start, form))
    meter = {"before": before, "after": after, "growth": after.total - before.total}
    if request.htmx:
        return render(request, "rules/editor_preview.html", meter | {"form": form})
    return render_prompt_page(
        request,
        prompt,
        "rules/editor.html",
        tab="prompt-settings" if kind == "settings" else "prompt",
        form=form,
        destination=destination,
        key=key,
        scenarios=start.scenarios,
        **meter,
    )


def _current(catalogue: Catalogue, kind: str, key: str) -> dict[str, Any] | None:
    if kind == "settings":
        return catalogue.settings.to_data()
    value = entries(catalogue).get((kind, key)) if key else None
    if kind not in FORMS or (key and not value):
        raise NotFoundError(f"There is no such {kind} to edit.")
    return value and value.to_data()


def _preview(start: Catalogue, form: EntryForm) -> Catalogue:
    """The catalogue with what is typed so far, as far as that makes sense yet."""
    if not form.is_bound:
        return start
    form.is_valid()
    instruction = form.instruction()
    if instruction["op"] == "add":
        instruction[form.kind].setdefault("key", "unnamed")
    with suppress(CharterError):
        return follow(start, [instruction])
    return start


def _propose(
    request: PageRequest, prompt: Prompt, change: Change | None, edit: Instruction
) -> Change:
    if change:
        return extend_change(actor=request.actor, change=change, edits=[edit])
    [kind] = edit.keys() - {"op"}
    title = f"{edit['op'].title()} {edit[kind].get('key', kind)}"
    return open_change(actor=request.actor, prompt=prompt, title=title, edits=[edit])
