from typing import Self

from django.db import models
from django.utils import timezone

from governance.models.tenants import ROLE_CHOICES
from governance.scoping import ScopedModel, ScopedQuerySet


class InvitationQuerySet(ScopedQuerySet["Invitation"]):
    def pending(self) -> Self:
        return self.filter(expires_at__gt=timezone.now())


class Invitation(ScopedModel):
    """A single-use link, deleted once used or revoked. With no tenant, it is the set-up link."""

    tenant = models.ForeignKey("Tenant", models.CASCADE, null=True, related_name="+")
    inviter = models.ForeignKey("Member", models.CASCADE, null=True, related_name="invitations")
    email = models.EmailField(blank=True)
    role = models.CharField(max_length=10, choices=ROLE_CHOICES)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField()

    objects = InvitationQuerySet.as_manager()  # type: ignore[misc]

    def __str__(self) -> str:
        return self.email or f"invitation {self.pk}"
