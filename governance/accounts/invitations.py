"""Single-use links that make someone a member."""

import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from governance.audit.log import record
from governance.errors import ConflictError, InvalidError, NotFoundError
from governance.models import Invitation, Member
from governance.models.tokens import digest
from governance.roles import MEMBER_ROLES, Actor, Permission

LIFETIME = timedelta(days=7)
GONE = "This link has been used, has expired or was revoked."


def new_link(url_name: str, **fields: Any) -> tuple[Invitation, str]:
    secret = secrets.token_urlsafe(24)
    invitation = Invitation.objects.create(
        digest=digest(secret), expires_at=timezone.now() + LIFETIME, **fields
    )
    return invitation, settings.PUBLIC_URL + reverse(url_name, args=[secret])


def find_link(secret: str, *, for_setup: bool = False) -> Invitation:
    links = Invitation.objects.pending().filter(tenant__isnull=for_setup)
    if invitation := links.filter(digest=digest(secret)).first():
        return invitation
    raise NotFoundError(GONE)


def use_up(invitation: Invitation) -> None:
    """Of several people who submit one link at once, only the one whose DELETE counts goes on."""
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise NotFoundError(GONE)


@transaction.atomic
def invite(*, actor: Actor, role: str, email: str = "") -> tuple[Invitation, str]:
    actor.require(Permission.ADMINISTER)
    if role not in MEMBER_ROLES:
        raise InvalidError(f"A role is one of {', '.join(MEMBER_ROLES)}.", field="role")
    invitation, link = new_link(
        "join",
        tenant_id=actor.tenant_id,
        inviter_id=actor.member_id,
        role=role,
        email=email.lower(),
    )
    record(actor, "invitation.created", invitation, role=role)
    return invitation, link


def send_invitation(invitation: Invitation, link: str) -> None:
    subject = f"{invitation.inviter} invites you to {invitation.tenant} on Charter"
    body = (
        f"Join as {invitation.role} with this link. It works once, for {LIFETIME.days} days.\n\n"
        f"{link}\n"
    )
    send_mail(subject, body, None, [invitation.email])


@transaction.atomic
def revoke_invitation(invitation_id: int, *, actor: Actor) -> None:
    actor.require(Permission.ADMINISTER)
    invitation = Invitation.objects.find(actor, pk=invitation_id)
    record(actor, "invitation.revoked", invitation)
    invitation.delete()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> Member:
    """Make `user`, who may not be saved yet, a member. A former member gets their record back."""
    use_up(invitation)
    user.save()
    member, joined = Member.objects.get_or_create(
        tenant=invitation.tenant, user=user, defaults={"role": invitation.role}
    )
    if member.active and not joined:
        raise ConflictError(f"You are already in {invitation.tenant}. The link is still unused.")
    member.role, member.active = invitation.role, True
    member.save()
    record(member.actor, "member.joined", member, role=member.role, inviter=str(invitation.inviter))
    return member
