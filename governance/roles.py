"""Who may do what."""

from dataclasses import dataclass
from enum import Enum

from django.db.models import TextChoices

from governance.errors import ForbiddenError


class Role(TextChoices):
    VIEWER = "viewer"
    AUTHOR = "author"
    REVIEWER = "reviewer"
    ADMIN = "admin"
    PIPELINE = "pipeline"
    AGENT = "agent"


MEMBER_ROLES = (Role.VIEWER, Role.AUTHOR, Role.REVIEWER, Role.ADMIN)
"""Lowest first."""
MACHINE_ROLES = (Role.PIPELINE, Role.AGENT)


def rank(role: str) -> int:
    return MEMBER_ROLES.index(Role(role))


def at_least(role: Role) -> tuple[Role, ...]:
    return MEMBER_ROLES[rank(role) :]


class Permission(Enum):
    """Each is worded to follow "may not", and lists the roles that hold it."""

    PULL = "read bundles", (*MEMBER_ROLES, *MACHINE_ROLES)
    READ = "read rules and changes", (*MEMBER_ROLES, Role.PIPELINE)
    ASSEMBLE = "assemble turns", (*MEMBER_ROLES, Role.AGENT)
    BROWSE = "see the team's records", MEMBER_ROLES
    PROPOSE = "propose changes", (*at_least(Role.AUTHOR), Role.PIPELINE)
    AUTHOR = "do an author's work", at_least(Role.AUTHOR)
    REVIEW = "do a reviewer's work", at_least(Role.REVIEWER)
    ADMINISTER = "do an admin's work", (Role.ADMIN,)
    TRACE = "send traces", (Role.AGENT,)
    MEMORY = "use memory", (Role.AGENT,)

    def __init__(self, wording: str, roles: tuple[Role, ...]) -> None:
        self.wording = wording
        self.roles = frozenset(roles)


@dataclass(frozen=True, kw_only=True)
class Actor:
    """A member at work, in a browser or through a token, which may narrow what they can do."""

    tenant_id: int
    member_id: int
    name: str
    role: str
    token_name: str = ""
    prompts: tuple[str, ...] = ()
    environments: tuple[str, ...] = ()
    """With `prompts`, what a machine token is limited to; empty means all."""
    memory: bool = True

    def may(self, permission: Permission) -> bool:
        return self.role in permission.roles and (self.memory or permission != Permission.MEMORY)

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            who = "This token" if self.token_name else "You"
            raise ForbiddenError(f"{who} ({self.role}) may not {permission.wording}.")

    def reaches_prompt(self, slug: str) -> bool:
        return not self.prompts or slug in self.prompts

    def reaches_environment(self, name: str) -> bool:
        return not self.environments or name in self.environments

    @property
    def can(self) -> dict[str, bool]:
        """For templates: `{% if request.actor.can.review %}`."""
        return {permission.name.lower(): self.may(permission) for permission in Permission}
