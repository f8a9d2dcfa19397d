import uuid
from typing import Self
from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from governance.accounts.encryption import WrongKeyError, decrypt
from governance.scoping import ScopedModel, ScopedQuerySet


class Event(models.TextChoices):
    ALERT_RAISED = "alert.raised", "An alert is raised"
    ALERT_RESOLVED = "alert.resolved", "An alert ends"
    REVIEW_REQUESTED = "review.requested", "A change needs review"
    DIGEST = "digest.weekly", "The weekly digest"
    RELEASE_PUBLISHED = "release.published", "A release is made"
    RELEASE_WITHDRAWN = "release.withdrawn", "A release is withdrawn"
    ENVIRONMENT_MOVED = "environment.moved", "An environment moves"
    SUBJECT_ERASED = "subject.erased", "A subject is erased"


class AlertQuerySet(ScopedQuerySet["Alert"]):
    def active(self) -> Self:
        return self.filter(resolved_at=None)


class Alert(ScopedModel):
    """One spell of something being wrong."""

    tenant = models.ForeignKey("governance.Tenant", models.CASCADE, related_name="+")
    kind = models.CharField(max_length=40)
    key = models.CharField(max_length=100)
    title = models.CharField(max_length=300)
    body = models.TextField()
    path = models.TextField()
    in_inbox = models.BooleanField(default=True)
    raised_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True)

    objects = AlertQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "kind", "key"],
                condition=models.Q(resolved_at=None),
                name="raised_once",
            )
        ]

    def __str__(self) -> str:
        return self.title


class Digest(ScopedModel):
    tenant = models.ForeignKey("governance.Tenant", models.CASCADE, related_name="+")
    week = models.DateField()
    """The Monday of the week in which it was sent."""
    body = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "week"], name="one_digest_a_week")]

    def __str__(self) -> str:
        return f"Weekly digest of {self.week.day} {self.week:%B %Y}"


class OptOut(models.Model):
    """A member who wants no e-mail."""

    member = models.OneToOneField("governance.Member", models.CASCADE, related_name="opt_out")

    def __str__(self) -> str:
        return f"No e-mail for {self.member}"


class Webhook(ScopedModel):
    class Style(models.TextChoices):
        STANDARD = "standard", "Standard Webhooks (signed JSON)"
        SLACK = "slack", "Slack-style message"

    tenant = models.ForeignKey("governance.Tenant", models.CASCADE, related_name="+")
    url = models.TextField()
    """Encrypted, as is `secret`."""
    secret = models.TextField()
    style = models.CharField(max_length=10, choices=Style, default=Style.STANDARD)
    events = models.JSONField(default=list)
    enabled = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"webhook {self.pk} to {self.host}"

    @property
    def host(self) -> str:
        """All of the URL that is ever shown: the rest is often a credential."""
        try:
            return urlsplit(decrypt(self.url)).hostname or ""
        except WrongKeyError:
            return "an unreadable address"


class Delivery(ScopedModel):
    """One notice on its way to one webhook or member. The row is the truth, as with jobs."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"

    tenant = models.ForeignKey("governance.Tenant", models.CASCADE, related_name="+")
    webhook = models.ForeignKey(Webhook, models.CASCADE, null=True, related_name="deliveries")
    member = models.ForeignKey("governance.Member", models.CASCADE, null=True, related_name="+")
    uid = models.UUIDField(default=uuid.uuid4, editable=False)
    event = models.CharField(max_length=40)
    content = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    result = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["state", "due_at"])]
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"{self.event} to {self.webhook or self.member}"
