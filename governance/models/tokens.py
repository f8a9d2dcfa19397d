import hashlib
from typing import Self

from django.db import models
from django.utils import timezone

from governance.roles import MACHINE_ROLES, Role
from governance.scoping import ScopedModel, ScopedQuerySet


def digest(secret: str) -> str:
    """Secrets are random and long, so a fast hash protects them."""
    return hashlib.sha256(secret.encode()).hexdigest()


class TokenQuerySet(ScopedQuerySet["Token"]):
    def live(self) -> Self:
        return self.filter(revoked_at=None).exclude(expires_at__lte=timezone.now())


class Token(ScopedModel):
    tenant_lookup = "owner__tenant"

    owner = models.ForeignKey("Member", models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=100)
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField("ends with", max_length=4, editable=False)
    prompts = models.JSONField(default=list, blank=True)
    environments = models.JSONField(default=list, blank=True)
    memory = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    objects = TokenQuerySet.as_manager()  # type: ignore[misc]

    def __str__(self) -> str:
        return self.name

    @property
    def is_machine(self) -> bool:
        return self.role in MACHINE_ROLES
