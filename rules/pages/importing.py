from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.text import slugify

from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on, page, render_page
from rules.catalogue.prompts import create_prompt
from rules.formats.limits import MAX_KEY_CHARS
from rules.pages.change_forms import ADOPTION_ANSWERS
from rules.pages.fields import ExactText
from rules.review.proposals import import_prompt


class NameForm(forms.Form):
    slug = forms.CharField(label="Name", help_text="As pipelines will ask for it: support-bot")


class ImportForm(forms.Form):
    file = forms.FileField(
        required=False,
        allow_empty_file=True,
        help_text="Markdown, XML sections or plain text; AGENTS.md, .mdc and the like; "
        "or a Langfuse export.",
    )
    text = ExactText(label="Or paste it", rows=12, required=False)
    slug = forms.CharField(
        label="Name",
        required=False,
        help_text="The file's name if left empty. An existing name imports a later version.",
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        file, text = data.get("file"), data.get("text", "")
        if bool(file) == bool(text.strip()):
            raise forms.ValidationError("Choose a file or paste the text, but not both.")
        name = file.name if file else ""
        stem = PurePath(name).name.partition(".")[0]
        slug = data.get("slug") or slugify(stem, allow_unicode=True)[:MAX_KEY_CHARS]
        if not slug:
            raise forms.ValidationError({"slug": "Give the prompt a name."})
        return {"slug": slug, "name": name, "data": file.read() if file else text.encode()}


@page(Permission.PROPOSE)
def import_page(request: PageRequest) -> HttpResponse:
    initial = {"slug": request.GET.get("prompt")}
    form = ImportForm(request.POST or None, request.FILES or None, initial=initial)
    if form.is_valid():
        with errors_on(form):
            proposal = import_prompt(
                actor=request.actor, first_answers=ADOPTION_ANSWERS, **form.cleaned_data
            )
            if proposal.change:
                return redirect(proposal.change)
            messages.info(request, "The prompt is already the same as this text.")
            return redirect("prompt", form.cleaned_data["slug"])
    return render_page(
        request,
        "governance/form.html",
        title="Import a prompt",
        intro="Charter splits it into rules and proposes them as a change. "
        "What your model is sent stays the same, character for character.",
        form=form,
        submit="Import",
        for_own_team=True,
    )


@page(Permission.PROPOSE)
def new_prompt(request: PageRequest) -> HttpResponse:
    form = NameForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return redirect(create_prompt(actor=request.actor, **form.cleaned_data))
    return render_page(
        request,
        "governance/form.html",
        title="New prompt",
        form=form,
        submit="Create",
        for_own_team=True,
    )
