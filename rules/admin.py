"""Lists across all of a tenant's prompts. Each row leads to its own page."""

from typing import Any

from django.contrib import admin
from django.contrib.admin import RelatedOnlyFieldListFilter

from governance.web.site import TenantAdmin, site
from rules.models import Change, Prompt, Rule


@admin.register(Prompt, site=site)
class PromptAdmin(TenantAdmin):
    how_to_fill = "Import the one that you have, and Charter splits it into rules."
    list_display = ["slug", "resident_characters", "created_at", "archived_at"]
    list_select_related = ["head"]
    search_fields = ["slug"]

    @admin.display(ordering="head__resident_chars")
    def resident_characters(self, prompt: Prompt) -> str:
        return f"{prompt.head.resident_chars:,}" if prompt.head else ""


@admin.register(Rule, site=site)
class RuleAdmin(TenantAdmin):
    how_to_fill = "Import a prompt, and its rules appear here when that change is merged."
    list_display = ["key", "prompt", "priority", "layer", "owner", "review_on", "verification"]
    list_filter = [
        ("prompt", RelatedOnlyFieldListFilter),
        ("owner", RelatedOnlyFieldListFilter),
        *("priority", "layer", "verification", "active"),
    ]
    linked_lookups = ("review_on__lt",)
    list_select_related = ["prompt", "owner__user"]
    ordering = ["prompt__slug", "position"]
    search_fields = ["key", "title", "body"]


@admin.register(Change, site=site)
class ChangeAdmin(TenantAdmin):
    how_to_fill = "Importing a prompt or editing a rule opens one."
    list_display = ["title", "prompt", "state", "author", "created_at"]
    list_filter = [
        ("prompt", RelatedOnlyFieldListFilter),
        ("author", RelatedOnlyFieldListFilter),
        *("state", "kind", "self_approved"),
    ]
    list_select_related = ["prompt", "author__user"]
    search_fields = ["title"]

    def get_queryset(self, request: Any) -> Any:
        return super().get_queryset(request).defer(*Change.BULKY)
