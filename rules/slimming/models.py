from django.db import models

from rules.models import Change


class Slimming(models.Model):
    """What a slimming change was asked for, and its reasons. It holds keys, and no rule's text."""

    change = models.OneToOneField(Change, models.CASCADE, related_name="slimming")
    target = models.PositiveIntegerField()
    wants_drafts = models.BooleanField(default=False)
    summary = models.TextField(blank=True)
    """Empty until the proposal is ready."""
    reasons = models.JSONField(default=dict)
    """Why each rule is in its layer, by key."""
    suggestions = models.JSONField(default=list)
    """Dated facts and duplicates, each as its `check` and `rules`."""
    drafted = models.JSONField(default=list)
    """The keys of the scenarios and rules that a language model wrote for."""

    def __str__(self) -> str:
        return f"Slimming to {self.target}"
