"""Everything that can be done on the change page: a form, and the write function that it feeds."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from django import forms
from django.utils import timezone

from governance.roles import Permission, Role
from rules.catalogue.shapes import MAX_BUDGET
from rules.models.changes import QUESTIONS
from rules.pages.fields import day, prose
from rules.review import changes, decisions, merging
from rules.review.gate import Gate
from rules.review.proposals import revert_change

USUAL_EXCEPTION = timedelta(days=90)
ADOPTION_ANSWERS = {
    "necessity": "It is sent on every turn today, and importing it changes nothing.",
    "effectiveness": "It is the prompt in use. No rule in it has been tested alone yet.",
    "retirement": "Each rule is weighed at its first review date.",
}
ADOPTION_REASON = "Adopted as it is, to be slimmed before this expires."


class ChangeForm(forms.Form):
    def __init__(self, gate: Gate, data: Any = None, **options: Any) -> None:
        self.gate = gate
        super().__init__(data, label_suffix="", **options)
        self.prepare()

    def prepare(self) -> None:
        """Fit the fields to the change."""

    def arguments(self) -> dict[str, Any]:
        return self.cleaned_data

    @property
    def adopting(self) -> bool:
        change = self.gate.change
        return change.kind == change.Kind.IMPORT and change.prompt.head_id is None

    def ask_for_exception(self) -> None:
        expiry = timezone.localdate() + USUAL_EXCEPTION
        reason = ADOPTION_REASON if self.adopting else ""
        self.fields["reason"] = prose("Reason for the exception", initial=reason)
        self.fields["expires_on"] = day("It expires on", initial=str(expiry))


class RevisionForm(ChangeForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def prepare(self) -> None:
        self.initial["revision"] = self.gate.change.revision


class AnswersForm(ChangeForm):
    def prepare(self) -> None:
        super().prepare()
        self.initial |= (ADOPTION_ANSWERS if self.adopting else {}) | self.gate.change.answers
        self.fields |= {name: prose(text, limit=5_000) for name, text in QUESTIONS.items()}

    def arguments(self) -> dict[str, Any]:
        data = dict(self.cleaned_data)
        return {"answers": {name: data.pop(name) for name in QUESTIONS if name in data}} | data


class ExceptionForm(RevisionForm):
    def prepare(self) -> None:
        super().prepare()
        self.ask_for_exception()
        for name, budget in self.gate.overruns.items():
            self.fields[name] = forms.IntegerField(
                label=f"Ceiling for the {name} text",
                initial=budget.after,
                min_value=budget.after,
                max_value=MAX_BUDGET,
                help_text="Later changes may grow up to it until the exception expires.",
            )

    def arguments(self) -> dict[str, Any]:
        data = dict(self.cleaned_data)
        return {"ceilings": {name: data.pop(name) for name in self.gate.overruns}} | data


class GoLiveForm(AnswersForm, RevisionForm):
    def prepare(self) -> None:
        super().prepare()
        # Editing the answers would cost anyone but the sole reviewer their say.
        if len(self.gate.holders(Role.REVIEWER)) > 1 or not self.gate.needs_answers:
            self.fields = {"revision": self.fields["revision"]}
        if self.gate.needs_exception:
            self.ask_for_exception()


class VerdictForm(RevisionForm):
    text = prose("Note", limit=10_000, required=False)


class WaiverForm(RevisionForm):
    finding = forms.CharField(widget=forms.HiddenInput)
    reason = prose("Why it is safe")


class CommentForm(ChangeForm):
    text = prose("Comment", limit=10_000)


class TitleForm(ChangeForm):
    title = forms.CharField(max_length=200)

    def prepare(self) -> None:
        self.initial["title"] = self.gate.change.title


class DropForm(ChangeForm):
    kind = forms.CharField()
    key = forms.CharField()


@dataclass(frozen=True)
class Action:
    write: Callable[..., Any]
    permission: Permission
    form: type[ChangeForm] = ChangeForm


ACTIONS = {
    "answers": Action(changes.update_change, Permission.PROPOSE, AnswersForm),
    "title": Action(changes.update_change, Permission.PROPOSE, TitleForm),
    "drop": Action(changes.drop_edit, Permission.PROPOSE, DropForm),
    "rebase": Action(changes.rebase_change, Permission.PROPOSE),
    "close": Action(changes.close_change, Permission.PROPOSE),
    "comment": Action(changes.add_comment, Permission.PROPOSE, CommentForm),
    "revert": Action(revert_change, Permission.PROPOSE),
    "approve": Action(decisions.review_change, Permission.REVIEW, VerdictForm),
    "object": Action(
        partial(decisions.review_change, approves=False), Permission.REVIEW, VerdictForm
    ),
    "waive": Action(decisions.waive_finding, Permission.REVIEW, WaiverForm),
    "exception": Action(decisions.grant_exception, Permission.ADMINISTER, ExceptionForm),
    "merge": Action(merging.merge_change, Permission.AUTHOR, RevisionForm),
    "go_live": Action(merging.go_live, Permission.REVIEW, GoLiveForm),
}
