from django.db import models


class Tally(models.Model):
    """How often one caller did one kind of thing in one minute."""

    key = models.CharField(max_length=64)
    minute = models.DateTimeField()
    count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["minute", "key"], name="one_tally_a_minute")]

    def __str__(self) -> str:
        return f"{self.count} at {self.minute}"
