from django.db import models
from django.urls import reverse
from django.utils import timezone

from routing.incidents.ablation import Outcome
from routing.traces.metrics import duration
from rules.cases.assertions import Assertion
from rules.evaluation.models import ModelWork
from rules.models.prompts import PromptPart

OUTCOMES = [(outcome.value, outcome.value) for outcome in Outcome]


class Incident(PromptPart):
    """A bad answer, from when someone reports it until its rule is named."""

    prompt = models.ForeignKey("rules.Prompt", models.CASCADE, related_name="incidents")
    title = models.CharField(max_length=200)
    release = models.ForeignKey("rules.Release", models.PROTECT, related_name="+")
    trace = models.CharField(max_length=200, blank=True)
    occurred_at = models.DateTimeField(null=True)
    loaded = models.JSONField(null=True)
    """The keys that the trace says were loaded; None when only the release is known."""
    opened_by = models.ForeignKey("governance.Member", models.PROTECT, related_name="+")
    opened_at = models.DateTimeField(default=timezone.now)

    request = models.JSONField(null=True)
    assertion_data = models.JSONField(default=list)

    closed_by = models.ForeignKey("governance.Member", models.PROTECT, null=True, related_name="+")
    closed_at = models.DateTimeField(null=True)
    culprits = models.JSONField(default=list)
    note = models.TextField(blank=True)
    case = models.ForeignKey("cases.Case", models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.prompt} incident {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("incident", args=[self.pk])

    @property
    def assertions(self) -> list[Assertion]:
        return [Assertion.from_data(data) for data in self.assertion_data]

    @property
    def seconds_taken(self) -> float | None:
        return (self.closed_at - self.opened_at).total_seconds() if self.closed_at else None

    @property
    def time_taken(self) -> str:
        return "" if self.seconds_taken is None else duration(self.seconds_taken)


class Search(ModelWork):
    """The search for the rules behind an incident's request, as that now stands."""

    incident = models.OneToOneField(Incident, models.CASCADE, related_name="search")
    answer = models.TextField(blank=True)
    """A failing answer of the whole prompt."""
    loaded = models.JSONField(default=list)
    outcome = models.CharField(max_length=20, choices=OUTCOMES, blank=True)
    culprits = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Search of {self.incident}"
