"""Issuing and revoking API tokens."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from governance.audit.log import record
from governance.errors import ForbiddenError, InvalidError
from governance.models import Token
from governance.models.tokens import TokenQuerySet, digest
from governance.roles import MACHINE_ROLES, MEMBER_ROLES, Actor, Permission, Role, rank
from governance.validation import save_valid


def issuable_roles(actor: Actor) -> tuple[Role, ...]:
    personal = MEMBER_ROLES[: rank(actor.role) + 1]
    return personal + MACHINE_ROLES if actor.may(Permission.ADMINISTER) else personal


def managed_tokens(actor: Actor) -> TokenQuerySet:
    """The live tokens that the actor may list and revoke: their own, or for an admin, all."""
    tokens = Token.objects.live().visible_to(actor).select_related("owner__user").order_by("-pk")
    return tokens if actor.may(Permission.ADMINISTER) else tokens.filter(owner=actor.member_id)


def mint(**fields: Any) -> tuple[Token, str]:
    """Make a token and its secret. The caller has checked permission, and writes the audit."""
    secret = f"charter_{secrets.token_urlsafe(32)}"
    token = Token(digest=digest(secret), hint=secret[-4:], **fields)
    save_valid(token)
    return token, secret


@transaction.atomic
def issue_token(
    *,
    actor: Actor,
    name: str,
    role: str,
    expires_at: datetime | None = None,
    prompts: Sequence[str] = (),
    environments: Sequence[str] = (),
    memory: bool = True,
    not_after: datetime | None = None,
) -> tuple[Token, str]:
    """Issue the actor a token. `not_after` is the expiry of the token that asks, if any."""
    actor.require(Permission.BROWSE)
    if role not in issuable_roles(actor):
        raise ForbiddenError(f"As {actor.role}, you may not issue a token for the role {role}.")
    if role not in MACHINE_ROLES and (prompts or environments or not memory):
        raise InvalidError("Only a pipeline or agent token can be limited.", field="role")
    expires_at = expires_at or not_after
    if expires_at and expires_at <= timezone.now():
        raise InvalidError("The expiry is in the past.", field="expires_at")
    if expires_at and not_after and expires_at > not_after:
        message = f"A token cannot outlive the one that issues it: {not_after.isoformat()}."
        raise InvalidError(message, field="expires_at")
    terms = {
        "role": role,
        "expires_at": expires_at,
        "prompts": list(prompts),
        "environments": list(environments),
        "memory": memory,
    }
    token, secret = mint(owner_id=actor.member_id, name=name, **terms)
    record(actor, "token.issued", token, id=token.pk, **terms)
    return token, secret


@transaction.atomic
def revoke_token(token_id: int, *, actor: Actor) -> Token:
    actor.require(Permission.BROWSE)
    token = managed_tokens(actor).find(actor, pk=token_id)
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])
    record(actor, "token.revoked", token, id=token.pk, owner=str(token.owner))
    return token
