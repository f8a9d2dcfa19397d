"""A prompt as one readable document."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.db.models.functions import Length
from django.http import HttpResponse
from django.utils import timezone

from charter_client.catalogue import LAYERS, PRIORITIES, RESIDENT_LAYERS
from governance.models import Member
from governance.web.pages import PageRequest
from rules.models import Change, Prompt, Rule
from rules.pages.frame import (
    document_panels,
    links_of,
    page_of,
    prompt_page,
    render_prompt_page,
    rule_sources,
)
from rules.pages.pictures import layer_bar, resident_bars

RULES_A_PAGE = 250
LARGEST_SHOWN = 6


def _filter(label: str, values: Any) -> forms.ChoiceField:
    choices = [("", f"Any {label}"), *((value, value) for value in values)]
    return forms.ChoiceField(
        choices=choices, required=False, widget=forms.Select({"aria-label": label})
    )


class RuleFilter(forms.Form):
    q = forms.CharField(
        required=False, widget=forms.SearchInput({"placeholder": "Search", "aria-label": "Search"})
    )
    priority = _filter("priority", PRIORITIES)
    layer = _filter("layer", LAYERS)
    status = _filter("status", [*Rule.Verification.values, "overdue", "retired"])

    def __init__(self, request: PageRequest) -> None:
        super().__init__(request.GET)
        self.fields["owner"] = _filter("owner", map(str, Member.objects.visible_to(request.actor)))

    def narrow(self, rules: QuerySet[Rule]) -> QuerySet[Rule]:
        self.is_valid()
        given = {name: value for name, value in self.cleaned_data.items() if value}
        status = given.pop("status", "")
        rules = rules.filter(active=status != "retired")
        if status == "overdue":
            rules = rules.filter(review_on__lt=timezone.localdate())
        elif status in Rule.Verification.values:
            rules = rules.filter(verification=status)
        if text := given.pop("q", ""):
            rules = rules.filter(
                Q(body__icontains=text) | Q(title__icontains=text) | Q(key__icontains=text)
            )
        if owner := given.pop("owner", ""):
            rules = rules.filter(owner__user__username=owner)
        return rules.filter(**given)


@prompt_page()
def document(request: PageRequest, prompt: Prompt) -> HttpResponse:
    form = RuleFilter(request)
    rules = form.narrow(prompt.rules.select_related("owner__user"))
    resident = prompt.rules.filter(active=True, layer__in=RESIDENT_LAYERS)
    largest = resident.annotate(size=Length("body")).order_by("-size")
    return render_prompt_page(
        request,
        prompt,
        "rules/document.html",
        tab="prompt",
        form=form,
        page=page_of(request, rules, RULES_A_PAGE),
        catalogue=prompt.catalogue,
        bar=resident_bars(prompt.catalogue)[0],
        layers=layer_bar(prompt.catalogue),
        largest=largest.values("key", "title", "layer", "size")[:LARGEST_SHOWN],
        open_changes=prompt.changes.filter(state=Change.State.OPEN).defer(*Change.BULKY)[:5],
        sources=links_of(request, prompt, rule_sources),
        panels=[panel(request, prompt) for panel in document_panels if not prompt.archived_at],
    )
