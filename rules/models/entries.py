"""The head release's rules, scenarios and tools as rows: to search, to own and to keep history."""

from typing import ClassVar

from django.db import models
from django.urls import reverse
from django.utils import timezone
from simple_history.models import HistoricalRecords

from charter_client import catalogue
from rules.models.prompts import PromptPart


class LinkedToChange(models.Model):
    change = models.ForeignKey("rules.Change", models.PROTECT, null=True, related_name="+")

    class Meta:
        abstract = True


class Entry(PromptPart):
    columns: ClassVar[tuple[str, ...]] = ("key",)
    """The fields of the catalogue's value that have a column. The rest are in `details`."""

    prompt = models.ForeignKey("Prompt", models.PROTECT, related_name="%(class)ss")
    key = models.CharField(max_length=100)
    active = models.BooleanField(default=True)
    details = models.JSONField(default=dict)

    history = HistoricalRecords(
        inherit=True, bases=[LinkedToChange], user_model="governance.Member"
    )

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["prompt", "key"], name="one_%(class)s_a_key")
        ]

    def __str__(self) -> str:
        return self.key

    def take(self, value: catalogue.Record) -> None:
        self.details = value.to_data()
        for name in self.columns:
            setattr(self, name, self.details.pop(name))

    @property
    def data(self) -> dict:
        return {name: getattr(self, name) for name in self.columns} | self.details


class Rule(Entry):
    class Verification(models.TextChoices):
        PENDING = "pending"
        EFFECTIVE = "effective"
        RETIRE = "retire"

    columns = ("key", "title", "body", "priority", "layer", "position", "scenario")

    title = models.CharField(max_length=200, blank=True)
    body = models.TextField()
    priority = models.CharField(max_length=10, choices=[(p, p) for p in catalogue.PRIORITIES])
    layer = models.CharField(max_length=2, choices=[(name, name) for name in catalogue.LAYERS])
    position = models.FloatField()
    scenario = models.CharField(max_length=100, blank=True)

    owner = models.ForeignKey("governance.Member", models.PROTECT, related_name="rules")
    introduced_on = models.DateField()
    review_on = models.DateField()
    answers = models.JSONField(default=dict)
    verification = models.CharField(
        max_length=10, choices=Verification, default=Verification.PENDING
    )
    written_in = models.ForeignKey("Change", models.PROTECT, related_name="+")
    """The change that last altered the body. Its editors may not vouch for the rule."""

    class Meta(Entry.Meta):
        ordering = ["position", "key"]

    def get_absolute_url(self) -> str:
        return reverse("rule", args=[self.prompt.slug, self.key])

    @property
    def overdue(self) -> bool:
        return self.review_on < timezone.localdate()


class Scenario(Entry):
    pass


class Tool(Entry):
    pass
