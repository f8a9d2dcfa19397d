"""Changing a member's role, and ending their membership."""

from django.db import transaction
from django.utils import timezone

from governance.audit.log import record
from governance.errors import ConflictError, InvalidError
from governance.models import Member, Tenant, Token
from governance.roles import MACHINE_ROLES, MEMBER_ROLES, Actor, Permission, Role, at_least
from governance.signals import member_deactivated


@transaction.atomic
def set_role(member_id: int, role: str, *, actor: Actor) -> Member:
    member = _locked_member(member_id, actor)
    if role not in MEMBER_ROLES:
        raise InvalidError(f"A role is one of {', '.join(MEMBER_ROLES)}.", field="role")
    if role != member.role:
        _step_down(member, to=role)
        record(actor, "member.role_changed", member, before=member.role, after=role)
        member.role = role
        member.save()
    return member


@transaction.atomic
def deactivate(member_id: int, successor_id: int, *, actor: Actor) -> Member:
    """End a membership. The name stays in the record, and the successor takes what it owned."""
    member = _locked_member(member_id, actor)
    _step_down(member, to=Role.VIEWER)
    colleagues = Member.objects.active().visible_to(actor).exclude(pk=member.pk)
    successor = colleagues.filter(pk=successor_id).first()
    if successor is None:
        raise InvalidError("The successor must be another active member.", field="successor")
    member.active = False
    member.save()
    tokens = Token.objects.live().filter(owner=member)
    handed_over = tokens.filter(role__in=MACHINE_ROLES).update(owner=successor)
    revoked = tokens.update(revoked_at=timezone.now())
    member_deactivated.send(Member, actor=actor, member=member, successor=successor)
    record(
        actor,
        "member.deactivated",
        member,
        successor=str(successor),
        tokens_handed_over=handed_over,
        tokens_revoked=revoked,
    )
    return member


def _locked_member(member_id: int, actor: Actor) -> Member:
    actor.require(Permission.ADMINISTER)
    # One at a time, or two admins could remove each other.
    Tenant.objects.select_for_update(no_key=True).get(pk=actor.tenant_id)
    member = Member.objects.find(actor, pk=member_id)
    if not member.active:
        raise ConflictError(f"{member} is deactivated. An invitation brings them back.")
    return member


def _step_down(member: Member, *, to: str) -> None:
    if member.role == Role.ADMIN:
        admins = Member.objects.active().filter(tenant=member.tenant_id, role=Role.ADMIN)
        if not admins.exclude(pk=member.pk).exists():
            raise ConflictError(f"{member} is the last admin. Make someone else an admin first.")
        member.admin_until = timezone.now()
        # Or a link kept back would restore what was just taken away.
        member.invitations.all().delete()
    reviewers = at_least(Role.REVIEWER)
    if member.role in reviewers and to not in reviewers:
        member.reviewer_until = timezone.now()
