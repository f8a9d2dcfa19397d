from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from governance.roles import MEMBER_ROLES, Actor, Role, at_least
from governance.scoping import ScopedModel, ScopedQuerySet

ROLE_CHOICES = [(role.value, role.label) for role in MEMBER_ROLES]
ROLE_MEMORY = timedelta(days=7)
"""How long a former reviewer or admin still counts, so that demoting others skips no review."""


class Tenant(models.Model):
    slug = models.SlugField(unique=True, allow_unicode=True)
    name = models.CharField(max_length=100)
    is_demo = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class MemberQuerySet(ScopedQuerySet["Member"]):
    def active(self) -> Self:
        return self.filter(active=True)

    def lately(self, role: Role) -> Self:
        """Those who are reviewers, or admins, or were within `ROLE_MEMORY`."""
        now = models.Q(active=True, role__in=at_least(role))
        before = models.Q(**{f"{role}_until__gte": timezone.now() - ROLE_MEMORY})
        return self.filter(now | before)


class MemberManager(models.Manager["Member"]):
    def get_queryset(self) -> models.QuerySet["Member"]:
        return super().get_queryset().select_related("user")


class Member(ScopedModel):
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=ROLE_CHOICES)
    active = models.BooleanField(default=True)
    joined_at = models.DateTimeField(auto_now_add=True)
    reviewer_until = models.DateTimeField(null=True, editable=False)
    admin_until = models.DateTimeField(null=True, editable=False)

    objects = MemberManager.from_queryset(MemberQuerySet)()  # type: ignore[misc]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "user"], name="one_membership")]

    def __str__(self) -> str:
        return self.user.username

    @property
    def actor(self) -> Actor:
        return Actor(tenant_id=self.tenant_id, member_id=self.pk, name=str(self), role=self.role)
