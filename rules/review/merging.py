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
from rules.review.checking import check, is_quick_to_check
from rules.review.decisions import grant_exception, review_change
from rules.review.gate import Gate


def merge_change(*, actor: Actor, change: Change, revision: int | None = None) -> Change:
    actor.require(Permission.AUTHOR)
    while True:
        with transaction.atomic():
            change = lock_change(change, revision)
            gate = Gate(change)
            # What merged since may conflict with this change. A refusal still keeps the findings.
            if change.outdated and not gate.stale and is_quick_to_check(change):
                check(change)
            if gate.stale or not change.outdated:
                if gate.blockers:
                    break
                change.self_approved = gate.self_approved
                mark_merged(actor, change, enter_catalogue(actor, change, gate.after))
                return change
        # Slow checks run without the lock, which on SQLite holds up every other writer.
        check(change)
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
    """Whether this is a prompt's first change, and the actor can take every step that is left."""
    me, codes = actor.member_id, {blocker.code for blocker in gate.blockers}
    approvers = {me, *(review.by_id for review in gate.approvals)}
    may_except = actor.may(Permission.ADMINISTER) and gate.may_judge(me, Role.ADMIN)
    return (
        gate.change.prompt.head is None
        and codes <= {"answers", "approval", "budget"}
        and actor.may(Permission.REVIEW)
        and gate.may_judge(me)
        # Filling in the answers makes them an editor.
        and ("answers" not in codes or gate.holders(Role.REVIEWER) == {me})
        and len(approvers) >= gate.approvals_needed
        and all(review.by_id == me for review in gate.objections)
        and (may_except or not gate.needs_exception)
    )


@transaction.atomic
def go_live(
    *,
    actor: Actor,
    change: Change,
    revision: int,
    answers: Answers | None = None,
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
