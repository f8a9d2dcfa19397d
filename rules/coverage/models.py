from django.db import models

from rules.models.prompts import PromptPart


class Report(PromptPart):
    """Coverage as last scored. It holds keys and figures, and no text."""

    prompt = models.ForeignKey("rules.Prompt", models.CASCADE, related_name="+")
    change = models.OneToOneField("rules.Change", models.CASCADE, null=True, related_name="+")
    """None for the prompt as it stands."""
    basis = models.CharField(max_length=100, blank=True)
    """Names the edits and the cases that were scored, to tell when either has moved on."""
    figures = models.JSONField(default=dict)
    load = models.JSONField(null=True)
    """For a change that moves rules out of residency."""
    job = models.ForeignKey("governance.Job", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["prompt"], condition=models.Q(change=None), name="one_standing_report"
            )
        ]

    def __str__(self) -> str:
        return f"Coverage of {self.change or self.prompt}"

    @property
    def scoring(self) -> bool:
        return bool(self.job and self.job.unfinished)
