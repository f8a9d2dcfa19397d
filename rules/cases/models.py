from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from rules.cases.assertions import Assertion
from rules.models.prompts import Prompt, PromptPart


class Case(PromptPart):
    """A request. With rules it is a coverage sample, and with assertions a test."""

    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="cases")
    title = models.CharField(max_length=200, blank=True)
    message = models.TextField()
    entry_point = models.CharField(max_length=80, blank=True)
    sources = models.JSONField(default=list)
    variables = models.JSONField(default=dict)
    rules = models.JSONField(default=list)
    """The keys of the rules that it concerns and should load. One may not be merged yet."""
    assertion_data = models.JSONField(default=list)
    high_risk = models.BooleanField(default=False)
    regression = models.BooleanField(default=False)
    created_by = models.ForeignKey("governance.Member", models.PROTECT, related_name="+")
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.prompt} case {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("case", args=[self.prompt.slug, self.pk])

    @property
    def assertions(self) -> list[Assertion]:
        return [Assertion.from_data(data) for data in self.assertion_data]

    @property
    def request(self) -> dict[str, Any]:
        """The arguments for `Bundle.assemble`."""
        names = ("message", "entry_point", "sources", "variables")
        return {name: getattr(self, name) for name in names}


def cases_about(prompt: Prompt, key: str) -> models.QuerySet[Case]:
    # SQLite has no lookup for an item of a JSON list.
    ids = [pk for pk, keys in prompt.cases.values_list("pk", "rules") if key in keys]
    return prompt.cases.filter(pk__in=ids)
