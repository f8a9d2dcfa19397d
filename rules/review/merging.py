"""The only way into a release."""

from dataclasses import asdict
from datetime import date

from django.db import transaction
from django.utils import timezone

from charter_client.catalogue import Catalogue
from governance.audit.log import record
from governance.errors import ConflictError
from governance.roles import Actor, Permission, Role
from rules.catalogue.rows import write_rows
from rules.models import Change, Release
from rules.models.releases import PRODUCTION, STAGING
from rules.releases.environments import promote
from rules.releases.publishing import move, publish
from rules.review.changes import Answers, lock_change, revise
from rules.review.checking import check
from rules.review.decisions import grant_exception, review_change
from rules.review.gate import Gate


def merge_change(*, actor: Actor, change: Change, revision: int | None = None) -> Change:
    actor.require(Permission.AUTHOR)
    with transaction.atomic():
        change = lock_change(change, revision)
        if change.finding_data is not None and change.base != change.prompt.head:
            # What merged since may conflict with this change. A refusal still keeps the findings.
            check(change)
        gate = Gate(change)
        if not gate.blockers:
            change.self_approved = gate.self_approved
            mark_merged(actor, change, enter_catalogue(actor, change, gate.after))
            return change
    raise ConflictError(
        " ".join(blocker.message for blocker in gate.blockers),
        blockers=[asdict(blocker) for blocker in gate.blockers],
    )


def enter_catalogue(actor: Actor, change: Change, catalogue: Catalogue) -> Release:
    """Make the change part of its locked prompt's head, and put that on staging."""
    prompt = change.prompt
    change.base = prompt.head
    prompt.head = release = publish(actor, change, catalogue)
    prompt.save(update_fields=["head"])
    write_rows(actor, change)
    move(actor, STAGING, release, f"Merged change {change.pk}")
    return release


def mark_merged(actor: Actor, change: Change, release: Release) -> None:
    change.state, change.ended_at, change.release = Change.State.MERGED, timezone.now(), release
    change.save()
    record(
        actor, "change.merged", change, release=release.number, self_approved=change.self_approved
    )


def may_go_live(actor: Actor, gate: Gate) -> bool:
    """Whether this is a prompt's first change, and the actor alone can take every step."""
    return (
        gate.change.prompt.head is None
        and actor.may(Permission.REVIEW)
        # Filling in the answers makes them an editor, so they must be the only one of each role.
        and gate.holders(Role.REVIEWER) == {actor.member_id}
        and (actor.may(Permission.ADMINISTER) or not gate.needs_exception)
        and all(blocker.code in ("answers", "approval", "budget") for blocker in gate.blockers)
    )


@transaction.atomic
def go_live(
    *,
    actor: Actor,
    change: Change,
    revision: int,
    answers: Answers,
    reason: str = "",
    expires_on: date | None = None,
) -> Change:
    """Answer, approve, except, merge and promote, each step under its usual rules."""
    actor.require(Permission.REVIEW)
    change = lock_change(change, revision)
    if not may_go_live(actor, Gate(change)):
        raise ConflictError("This change needs more than you can give it alone.")
    change = revise(actor, change, answers=answers)
    review_change(actor=actor, change=change, revision=change.revision)
    if expires_on:
        grant_exception(actor=actor, change=change, reason=reason, expires_on=expires_on)
    change = merge_change(actor=actor, change=change)
    first = change.releases.get()
    promote(actor=actor, release=first, environment=PRODUCTION, reason="First release")
    return change
