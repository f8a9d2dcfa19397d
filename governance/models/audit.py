from typing import Any, NoReturn

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from governance.scoping import ScopedModel, ScopedQuerySet


def refuse_rewrite(*args: Any, **kwargs: Any) -> NoReturn:
    raise TypeError("The audit log is append-only.")


class AuditQuerySet(ScopedQuerySet["AuditEvent"]):
    update = delete = refuse_rewrite


class AuditEvent(ScopedModel):
    tenant = models.ForeignKey("Tenant", models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=150)
    token = models.CharField(max_length=100, blank=True)
    action = models.CharField(max_length=60)
    target = models.CharField(max_length=250)
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    objects = AuditQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "-id"]),
            models.Index(fields=["tenant", "target"]),
            models.Index(fields=["tenant", "action", "at"]),
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.target}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            refuse_rewrite()
        super().save(*args, **kwargs)

    delete = refuse_rewrite

    @property
    def summary(self) -> str:
        given = {name: value for name, value in self.details.items() if value not in (None, "", [])}
        return " · ".join(f"{name.replace('_', ' ')}: {value}" for name, value in given.items())
