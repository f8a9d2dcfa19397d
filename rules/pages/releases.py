"""Releases, the difference between any two, and moving environments between them."""

from contextlib import suppress
from datetime import UTC, datetime

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from charter_client.catalogue import Catalogue
from governance.errors import NotFoundError
from governance.roles import Permission
from governance.web.pages import PageRequest, errors_on
from rules.models import Change, Environment, Move, Prompt, Release
from rules.models.releases import PRODUCTION
from rules.pages.edit_cards import EDITS_A_PAGE, EditCard
from rules.pages.fields import prose
from rules.pages.frame import page_of, prompt_page, release_panels, render_prompt_page
from rules.pages.pictures import growth_chart, resident_bars
from rules.releases import environments
from rules.releases.provenance import approvals_of
from rules.review.edits import diff
from rules.review.policy import safety_losses

MOVES_SHOWN = 30


class MomentForm(forms.Form):
    at = forms.DateTimeField(
        widget=forms.DateTimeInput({"type": "datetime-local", "step": 1, "aria-label": "Time"})
    )

    def clean_at(self) -> datetime:
        try:
            return self.cleaned_data["at"].astimezone(UTC)
        except OverflowError:
            raise forms.ValidationError("That time is out of range.") from None


class AgainstForm(forms.Form):
    against = forms.IntegerField()


class PromoteForm(forms.Form):
    reason = prose("Note", required=False)


class RollbackForm(forms.Form):
    reason = prose("What went wrong")
    leaving = forms.IntegerField(widget=forms.HiddenInput, required=False)


@prompt_page()
def release_list(request: PageRequest, prompt: Prompt) -> HttpResponse:
    releases = prompt.releases.select_related("change", "created_by__user").defer(*Release.BULKY)
    moves = Move.objects.filter(environment__prompt=prompt)
    moment = MomentForm(request.GET if "at" in request.GET else None)
    live = list(prompt.environments.select_related("release"))
    then = []
    for environment in live if moment.is_valid() else ():
        with suppress(NotFoundError):
            then.append(environments.live_at(environment, moment.cleaned_data["at"]))
    return render_prompt_page(
        request,
        prompt,
        "rules/releases.html",
        tab="releases",
        page=page_of(request, releases.prefetch_related("environments"), 50),
        environments=[(each, environments.earlier_moves(each).exists()) for each in live],
        production=next((each.release for each in live if each.name == PRODUCTION), None),
        unreverted=prompt.releases.filter(revert__state=Change.State.OPEN),
        chart=growth_chart(prompt, prompt.catalogue.settings.resident_budget),
        moment=moment,
        moves=then
        if moment.is_valid()
        else moves.select_related("environment", "release", "by__user")[:MOVES_SHOWN],
    )


@prompt_page()
def release_page(request: PageRequest, prompt: Prompt, number: int) -> HttpResponse:
    releases = Release.objects.select_related("change").defer(*Release.BULKY)
    release = releases.find(request.actor, prompt=prompt, number=number)
    form = AgainstForm(request.GET)
    other = form.cleaned_data["against"] if form.is_valid() else number - 1
    return _compare(
        request,
        "rules/release.html",
        prompt.releases.filter(number=other).first(),
        release,
        approvals=approvals_of(release),
        panels=[panel(request, release) for panel in release_panels],
    )


@prompt_page(Permission.REVIEW)
def promote_page(request: PageRequest, prompt: Prompt, number: int) -> HttpResponse:
    release = Release.objects.find(request.actor, prompt=prompt, number=number)
    name = request.GET.get("environment", PRODUCTION)
    form = PromoteForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            environments.promote(
                actor=request.actor, release=release, environment=name, **form.cleaned_data
            )
            messages.success(request, f"Release {number} is live in {name}.")
            return redirect("releases", prompt)
    return _compare(
        request,
        "rules/move.html",
        prompt.releases.filter(environments__name=name).first(),
        release,
        form=form,
        heading=f"Promote release {number} to {name}",
        warnings=environments.promotion_warnings(release, name),
        submit="Promote",
    )


@prompt_page(Permission.REVIEW)
def rollback_page(request: PageRequest, prompt: Prompt, name: str) -> HttpResponse:
    environment = Environment.objects.find(request.actor, prompt=prompt, name=name)
    target = environments.rollback_target(environment)
    form = RollbackForm(request.POST or None, initial={"leaving": environment.release.number})
    if form.is_valid():
        with errors_on(form):
            move = environments.roll_back(
                actor=request.actor, environment=environment, **form.cleaned_data
            )
            messages.success(request, f"Release {move.release.number} is live in {name} again.")
            return redirect("releases", prompt)
    intro = "This acts on the next request."
    if environments.rollback_withdraws(environment):
        intro += (
            f" Release {environment.release.number} is withdrawn, "
            "and a change is opened to revert its edits."
        )
    return _compare(
        request,
        "rules/move.html",
        environment.release,
        target,
        form=form,
        heading=f"Roll {name} back to release {target.number}",
        intro=intro,
        submit="Roll back",
    )


def _compare(
    request: PageRequest, template: str, old: Release | None, new: Release, **context: object
) -> HttpResponse:
    start = old.catalogue if old else Catalogue()
    before, after = resident_bars(start, new.catalogue)
    edits = diff(start, new.catalogue)
    page = page_of(request, edits, EDITS_A_PAGE)
    return render_prompt_page(
        request,
        new.prompt,
        template,
        tab="releases",
        old=old,
        release=new,
        page=page,
        cards=[EditCard(edit) for edit in page],
        safety_losses=safety_losses(edits),
        before=before,
        after=after,
        growth=after.total - before.total,
        **context,
    )
