"""Bearer tokens, checked against the database on every request so that revoking acts at once."""

import json
from datetime import UTC
from typing import Any

from django.db import InterfaceError, OperationalError, connection
from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from governance.models.tokens import digest
from governance.roles import MACHINE_ROLES, Actor, rank

# Raw, because building this query in the ORM takes longer than all the rest of a bundle read.
# Parameters are named, because Django adapts positional ones to SQLite with a slow pattern.
QUERY = """
SELECT token.expires_at, member.tenant_id, member.id, account.username, member.role,
       token.role, token.name, token.prompts, token.environments, token.memory, ({also})
FROM governance_token token
JOIN governance_member member ON member.id = token.owner_id
JOIN auth_user account ON account.id = member.user_id
WHERE token.digest = %(digest)s AND token.revoked_at IS NULL AND member.active AND account.is_active
"""


def identify(secret: str, also: str = "NULL", **params: Any) -> tuple[Actor, Any]:
    """The actor behind a token, and the value of `also`: a subquery that may use `member`."""
    found = _first_read(QUERY.format(also=also), {"digest": digest(secret), **params})
    expires_at, *row = found or [None]
    # Both databases answer in UTC, but SQLite does not say so.
    if not row or (expires_at and expires_at.replace(tzinfo=UTC) <= timezone.now()):
        raise AuthenticationFailed("The token is unknown, expired or revoked.")
    tenant, member, name, member_role, role, token, prompts, environments, memory, value = row
    actor = Actor(
        tenant_id=tenant,
        member_id=member,
        name=name,
        role=role if role in MACHINE_ROLES else min(role, member_role, key=rank),
        token_name=token,
        prompts=tuple(json.loads(prompts)),
        environments=tuple(json.loads(environments)),
        memory=bool(memory),
    )
    return actor, value


def _first_read(query: str, params: dict[str, Any]) -> Any:
    """It stands in for Django's test of a kept connection, which would cost a round trip."""

    def read() -> Any:
        with connection.cursor() as cursor:
            cursor.execute(query, params)
            return cursor.fetchone()

    connection.health_check_done = True
    try:
        return read()
    except (InterfaceError, OperationalError):
        connection.health_check_done = False
        return read()


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Actor, Any] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send a token, as `Authorization: Bearer TOKEN`.")
        return self.identify(request, secret.strip())

    def identify(self, request: Request, secret: str) -> tuple[Actor, Any]:
        return identify(secret)

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
