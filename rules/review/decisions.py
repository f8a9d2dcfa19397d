"""What reviewers and admins decide about a change."""

from collections.abc import Mapping
from datetime import date

from django.db import transaction
from django.utils import timezone

from governance.audit.log import record
from governance.errors import ForbiddenError, InvalidError
from governance.roles import Actor, Permission, Role
from rules.models import Change
from rules.review.changes import lock_change
from rules.review.gate import Gate
from rules.review.policy import loosened


@transaction.atomic
def review_change(
    *, actor: Actor, change: Change, revision: int, approves: bool = True, text: str = ""
) -> Change:
    """Approve one revision, or request changes to it."""
    actor.require(Permission.REVIEW)
    change = lock_change(change, revision, or_flagged=True)
    own = _require_standing(actor, Gate(change), Role.REVIEWER, "review it")
    change.reviews.create(by_id=actor.member_id, revision=revision, approves=approves, text=text)
    action = "change.approved" if approves else "change.changes_requested"
    record(actor, action, change, revision=revision, self_approved=own)
    if change.flagged and (gate := Gate(change)).approved:
        change.flagged, change.self_approved = False, gate.self_approved
        change.save(update_fields=["flagged", "self_approved"])
    return change


@transaction.atomic
def waive_finding(
    *, actor: Actor, change: Change, finding: str, reason: str, revision: int | None = None
) -> Change:
    actor.require(Permission.REVIEW)
    change = lock_change(change, revision)
    own = _require_standing(actor, Gate(change), Role.REVIEWER, "waive its findings")
    found = next((f for f in change.findings if f.id == finding), None)
    if found is None:
        raise InvalidError("This change has no such finding.", field="finding")
    if (found.check, found.severity) == ("budget", "error"):
        raise InvalidError("A budget takes an admin's exception, not a waiver.", field="finding")
    change.waivers.create(prompt=change.prompt, finding=finding, by_id=actor.member_id, text=reason)
    record(actor, "finding.waived", change, finding=finding, check=found.check, self_approved=own)
    return change


@transaction.atomic
def grant_exception(
    *,
    actor: Actor,
    change: Change,
    reason: str,
    expires_on: date,
    ceilings: Mapping[str, int] | None = None,
    revision: int | None = None,
) -> Change:
    actor.require(Permission.ADMINISTER)
    change = lock_change(change, revision)
    gate = Gate(change)
    own = _require_standing(actor, gate, Role.ADMIN, "grant its exception")
    if expires_on < timezone.localdate():
        raise InvalidError("An exception cannot expire in the past.", field="expires_on")
    needed = {name: b.after for name, b in gate.budgets.items() if b.needs_exception}
    terms = {
        "expires_on": expires_on,
        "ceilings": needed | dict(ceilings or {}),
        "loosens": loosened(gate.edits),
    }
    change.exceptions.create(by_id=actor.member_id, text=reason, **terms)
    record(actor, "exception.granted", change, self_approved=own, **terms)
    return change


def _require_standing(actor: Actor, gate: Gate, role: Role, deed: str) -> bool:
    """Refuse an editor unless they alone hold the role, and say whether they are one."""
    if not gate.may_judge(actor.member_id, role):
        raise ForbiddenError(f"You edited this change, so another {role} must {deed}.")
    return actor.member_id in gate.editors
