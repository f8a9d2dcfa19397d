"""One rule: its text, who answers for it, and its history."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from charter_client import catalogue
from governance.errors import NotFoundError
from governance.models import Member
from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on
from rules.catalogue.stewardship import set_stewardship
from rules.models import Prompt, Rule
from rules.models.changes import QUESTIONS
from rules.pages.edit_cards import EditCard
from rules.pages.fields import choice, day
from rules.pages.frame import prompt_page, render_prompt_page, rule_panels
from rules.review.changes import open_change
from rules.review.edits import Edit

VERSIONS_SHOWN = 100
STEWARDSHIP = ("owner", "review_on", "verification")


class StewardshipForm(forms.Form):
    review_on = day("Review on")
    verification = choice(
        Rule.Verification.values, help_text="Set by a test, or a reviewer who did not write it."
    )

    def __init__(self, request: PageRequest, rule: Rule) -> None:
        initial = {name: str(getattr(rule, name)) for name in STEWARDSHIP}
        super().__init__(request.POST if request.method == "POST" else None, initial=initial)
        self.fields["owner"] = choice(map(str, Member.objects.visible_to(request.actor).active()))
        self.order_fields(STEWARDSHIP)
        # Or saving a date from an old page would vouch again for text that has since changed.
        for field in self.fields.values():
            field.show_hidden_initial = True


@prompt_page()
def rule_page(request: PageRequest, prompt: Prompt, key: str) -> HttpResponse:
    rule = Rule.objects.find(request.actor, prompt=prompt, key=key)
    form = StewardshipForm(request, rule)
    if form.is_bound:
        request.actor.require(Permission.AUTHOR)
    if form.is_valid():
        with errors_on(form):
            altered = {name: form.cleaned_data[name] for name in form.changed_data}
            set_stewardship(actor=request.actor, prompt=prompt, keys=[key], **altered)
            messages.success(request, "Saved.")
            return redirect(rule)
    return render_prompt_page(
        request,
        prompt,
        "rules/rule.html",
        tab="prompt",
        rule=rule,
        form=form,
        answers=[(text, rule.answers.get(name)) for name, text in QUESTIONS.items()],
        history=list(_history(rule)),
        panels=[panel(request, rule) for panel in rule_panels],
    )


@prompt_page(Permission.PROPOSE)
@require_POST
def restore_version(request: PageRequest, prompt: Prompt, key: str, version: int) -> HttpResponse:
    rule = Rule.objects.find(request.actor, prompt=prompt, key=key)
    if (old := rule.history.filter(pk=version).first()) is None:
        raise NotFoundError("The rule has no such version.")
    edit = {"op": "edit" if rule.active else "add", "rule": old.instance.data}
    title = f"Restore an earlier version of {key}"
    return redirect(open_change(actor=request.actor, prompt=prompt, title=title, edits=[edit]))


def _history(rule: Rule) -> Iterator[dict[str, Any]]:
    entries = rule.history.select_related("history_user__user", "owner__user")
    versions = list(entries.order_by("-history_id")[: VERSIONS_SHOWN + 1])
    for new, old in list(pairwise([*versions, None]))[:VERSIONS_SHOWN]:
        edit = Edit("rule", rule.key, _value(old), _value(new))
        yield {
            "version": new,
            "card": EditCard(edit) if edit.before != edit.after else None,
            "restorable": edit.after not in (None, edit.before, _value(versions[0])),
            "stewardship": [
                (name.replace("_", " "), getattr(old, name), getattr(new, name))
                for name in STEWARDSHIP
                if old and getattr(old, name) != getattr(new, name)
            ],
        }


def _value(version: Any) -> catalogue.Rule | None:
    return catalogue.Rule.from_data(version.instance.data) if version and version.active else None
