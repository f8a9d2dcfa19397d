import json
from datetime import datetime

from django.db import models
from django.urls import reverse
from django.utils import timezone

from charter_client.catalogue import Catalogue
from governance.caching import MILLION, cache_up_to
from rules.models.changes import Change
from rules.models.fields import MaskedText
from rules.models.prompts import PromptPart

STAGING = "staging"
PRODUCTION = "production"


class Release(PromptPart):
    BULKY = tuple(f"change__{name}" for name in Change.BULKY)
    """The fields to defer when its change is selected with it."""

    prompt = models.ForeignKey("Prompt", models.PROTECT, related_name="releases")
    number = models.PositiveIntegerField()
    fingerprint = models.CharField(max_length=64, db_index=True)
    resident_chars = models.PositiveIntegerField()
    change = models.ForeignKey("Change", models.PROTECT, related_name="releases")
    created_by = models.ForeignKey("governance.Member", models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True)
    purged_at = models.DateTimeField(null=True)
    revert = models.ForeignKey("Change", models.PROTECT, null=True, related_name="+")
    """The change that a rollback from this release opened."""

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["prompt", "number"], name="one_release_a_number")
        ]

    def __str__(self) -> str:
        return f"{self.prompt} release {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.prompt.slug, self.number])

    @property
    def catalogue(self) -> Catalogue:
        return _catalogue(self.pk, self.purged_at or self.created_at)[0]


class ReleaseContent(models.Model):
    """A release's bulk, apart so that listing releases never reads it."""

    release = models.OneToOneField(
        Release, models.CASCADE, primary_key=True, related_name="content"
    )
    bundle = models.TextField()
    catalogue = models.TextField()
    """All that was merged, with what a bundle leaves out: L4 facts, positions and policy."""

    def __str__(self) -> str:
        return f"Content of {self.release}"


@cache_up_to(30 * MILLION, lambda stored, *_: stored[1])
def _catalogue(release_id: int, written_at: datetime) -> tuple[Catalogue, int]:
    """With its length as JSON."""
    text = ReleaseContent.objects.values_list("catalogue", flat=True).get(pk=release_id)
    return Catalogue.from_data(json.loads(text)), len(text)


class Environment(PromptPart):
    prompt = models.ForeignKey("Prompt", models.PROTECT, related_name="environments")
    name = models.CharField(max_length=40)
    release = models.ForeignKey(Release, models.PROTECT, related_name="environments")

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["prompt", "name"], name="one_environment_a_name")
        ]

    def __str__(self) -> str:
        return f"{self.prompt} {self.name}"


class Move(models.Model):
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="moves")
    release = models.ForeignKey(Release, models.PROTECT, related_name="+")
    by = models.ForeignKey("governance.Member", models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    reason = MaskedText(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.environment} to {self.release.number}"
