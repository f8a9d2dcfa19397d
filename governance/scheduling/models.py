from django.db import models
from django.utils import timezone


class LastRun(models.Model):
    """When a piece of scheduled work last began, on any node."""

    name = models.CharField(max_length=200, primary_key=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
