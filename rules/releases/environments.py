"""Promotion, rollback, and what was live when."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.audit.log import record
from governance.errors import ConflictError, NotFoundError
from governance.roles import Actor, Permission
from governance.validation import validated
from rules.catalogue.names import validate_environment_name
from rules.catalogue.prompts import lock
from rules.models import Change, Environment, Move, Release
from rules.models.changes import QUESTIONS
from rules.models.releases import PRODUCTION
from rules.releases.provenance import holds
from rules.releases.publishing import move
from rules.review.edits import diff
from rules.review.proposals import propose


def live_at(environment: Environment, when: datetime | None = None) -> Move:
    moves = environment.moves.filter(at__lte=when) if when else environment.moves.all()
    if (found := moves.first()) is None:
        raise NotFoundError(f"{environment.name} had no release yet at that time.")
    return found


def promotion_warnings(release: Release, name: str) -> list[str]:
    """What a reviewer should know before this release goes to that environment."""
    unsettled = Q(revert__state=Change.State.OPEN) | Q(revert__release__number__gt=release.number)
    withdrawn = release.prompt.releases.filter(unsettled).select_related("change__release")
    warnings = [
        f"It still holds the edits of release {old.number}, which was withdrawn by a rollback. "
        f"Change {old.revert_id} reverts them."
        for old in withdrawn
        if holds(release, old.change)
    ]
    if environment := release.prompt.environments.filter(name=name).first():
        lost = environment.release.catalogue.rules_by_key.keys() - release.catalogue.rules_by_key
        urgent = release.prompt.rules.filter(active=True, written_in__kind=Change.Kind.EMERGENCY)
        warnings += [f"It lacks the emergency rule {r.key}." for r in urgent if r.key in lost]
    return warnings


@transaction.atomic
def promote(*, actor: Actor, release: Release, environment: str, reason: str = "") -> Move:
    actor.require(Permission.REVIEW)
    validated(environment, validate_environment_name, field="environment")
    release = lock(release.prompt_id).releases.get(pk=release.pk)
    if release.withdrawn_at:
        raise ConflictError(f"Release {release.number} was withdrawn, so it cannot go live again.")
    return move(actor, environment, release, reason)


def earlier_moves(environment: Environment) -> QuerySet[Move]:
    """Those that a rollback could return to, newest first."""
    standing = environment.moves.filter(release__withdrawn_at=None)
    return standing.exclude(release=environment.release_id)


def rollback_target(environment: Environment) -> Release:
    if (last := earlier_moves(environment).first()) is None:
        raise ConflictError(f"{environment.name} has no earlier release to return to.")
    return last.release


def rollback_withdraws(environment: Environment) -> bool:
    """Stepping another environment back is no verdict on a release that production still runs."""
    left = environment.release
    others = left.environments.exclude(pk=environment.pk)
    return not (left.withdrawn_at or others.filter(name=PRODUCTION).exists())


@transaction.atomic
def roll_back(
    *, actor: Actor, environment: Environment, reason: str, leaving: int | None = None
) -> Move:
    """Return to the release before, withdraw the one left and propose to revert its edits.

    With `leaving`, a release's number, two people who answer one alarm go back only one step.
    """
    actor.require(Permission.REVIEW)
    prompt = lock(environment.prompt_id)
    environment = prompt.environments.get(pk=environment.pk)
    left = environment.release
    if leaving not in (None, left.number):
        raise ConflictError(f"{environment.name} has already moved to release {left.number}.")
    target = rollback_target(environment)
    moved = move(actor, environment.name, target, reason)
    record(actor, "environment.rolled_back", environment, left=left.number, release=target.number)
    if rollback_withdraws(environment):
        title = f"Revert release {left.number}, rolled back from {environment.name}"
        answers = dict.fromkeys(QUESTIONS, f"As in release {target.number}, which this restores.")
        undo = diff(left.catalogue, target.catalogue)
        left.revert = propose(actor, prompt, title, Change.Kind.REVERT, undo, answers).change
        if left.revert:
            left.revert.comments.create(by_id=actor.member_id, text=reason)
        _withdraw(actor, left)
    return moved


@transaction.atomic
def withdraw_release(*, actor: Actor, release: Release) -> None:
    """Stop serving a release to the conversations pinned to it. Its record stays."""
    actor.require(Permission.REVIEW)
    release = lock(release.prompt_id).releases.get(pk=release.pk)
    if names := [environment.name for environment in release.environments.all()]:
        raise ConflictError(f"Release {release.number} is live in {' and '.join(names)}.")
    if not release.withdrawn_at:
        _withdraw(actor, release)


def _withdraw(actor: Actor, release: Release) -> None:
    release.withdrawn_at = timezone.now()
    release.save(update_fields=["revert", "withdrawn_at"])
    record(actor, "release.withdrawn", release)
