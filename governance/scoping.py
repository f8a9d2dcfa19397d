"""The one place where rows are narrowed to a tenant, for pages, the admin and the API alike."""

from typing import Any, ClassVar, Self, TypeVar

from django.db import models

from governance.errors import NotFoundError
from governance.roles import Actor

M = TypeVar("M", bound="ScopedModel")


class ScopedQuerySet(models.QuerySet[M]):
    def visible_to(self, actor: Actor) -> Self:
        rows = self.filter(**{self.model.tenant_lookup: actor.tenant_id})
        if actor.prompts and self.model.prompt_lookup:
            rows = rows.filter(**{f"{self.model.prompt_lookup}__in": actor.prompts})
        return rows

    def find(self, actor: Actor, **lookup: Any) -> M:
        """The one visible row. Another tenant's answers exactly like a missing one."""
        try:
            return self.visible_to(actor).get(**lookup)
        except self.model.DoesNotExist:
            raise NotFoundError(f"There is no such {self.model._meta.verbose_name}.") from None


class ScopedModel(models.Model):
    tenant_lookup: ClassVar[str] = "tenant"
    prompt_lookup: ClassVar[str] = ""
    """The path to the slug of the prompt that the row belongs to, if any."""

    objects = ScopedQuerySet.as_manager()

    class Meta:
        abstract = True
