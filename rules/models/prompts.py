from django.db import models
from django.urls import reverse

from charter_client.catalogue import Catalogue
from governance.scoping import ScopedModel


class Prompt(ScopedModel):
    """One assistant. Its row is also the lock that orders every write to it."""

    prompt_lookup = "slug"

    tenant = models.ForeignKey("governance.Tenant", models.PROTECT, related_name="prompts")
    slug = models.CharField("name", max_length=100)
    head = models.OneToOneField(
        "Release", models.PROTECT, null=True, editable=False, related_name="+"
    )
    """The release that holds everything merged so far."""
    created_at = models.DateTimeField(auto_now_add=True)
    archived_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["slug"]
        constraints = [models.UniqueConstraint(fields=["tenant", "slug"], name="one_prompt_a_name")]

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("prompt", args=[self.slug])

    @property
    def catalogue(self) -> Catalogue:
        return self.head.catalogue if self.head else Catalogue()


class PromptPart(ScopedModel):
    """The base of every model with a `prompt`."""

    tenant_lookup = "prompt__tenant"
    prompt_lookup = "prompt__slug"

    class Meta:
        abstract = True


class Health(PromptPart):
    """What the checks find in a prompt as a whole."""

    prompt = models.OneToOneField(Prompt, models.CASCADE, related_name="+")
    release = models.ForeignKey("Release", models.CASCADE, related_name="+")
    findings = models.JSONField(null=True)
    job = models.ForeignKey("governance.Job", models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Health of {self.release}"
