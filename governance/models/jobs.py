from django.db import models
from django.utils import timezone

from governance.scoping import ScopedModel


class Job(ScopedModel):
    """Background work. The row is the truth, and the broker only a wake-up signal."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    tenant = models.ForeignKey("Tenant", models.CASCADE, related_name="+")
    title = models.CharField(max_length=200)
    handler = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    percent = models.PositiveSmallIntegerField(default=0)
    note = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["state", "seen_at"])]

    def __str__(self) -> str:
        return self.title

    @property
    def unfinished(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    def report(self, done: float, total: float, note: str = "") -> None:
        percent = round(100 * done / total) if total else 0
        Job.objects.filter(pk=self.pk).update(percent=percent, note=note)
