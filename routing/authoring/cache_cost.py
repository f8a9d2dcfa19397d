"""The change page's account of which cached prefixes a change loses, and what it costs."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from charter_client.cache_impact import HIT_RATE, cache_impact
from charter_client.providers.models import find_model, model_table
from governance.web.pages import PageRequest, page
from routing.tokens import token_estimator
from rules.coverage.pricing import ASSUMED_MODEL, ASSUMED_PRICE
from rules.coverage.savings import leaves_residency
from rules.models import Change
from rules.review.gate import Gate

USUAL = {"model": ASSUMED_MODEL, "price": ASSUMED_PRICE, "hit_rate": round(HIT_RATE * 100)}


class Assumptions(forms.Form):
    model = forms.ChoiceField(choices=lambda: [(name, name) for name in sorted(model_table())])
    price = forms.FloatField(label="Price of a million input tokens", min_value=0, max_value=1e9)
    hit_rate = forms.IntegerField(label="Turns that hit the cache, %", min_value=0, max_value=100)


def cache_panel(request: PageRequest, gate: Gate) -> str:
    if not (gate.edits and gate.before.rules):
        return ""
    return render_to_string("routing/cache_panel.html", {"change": gate.change})


@page()
def cache_cost(request: PageRequest, id: int) -> HttpResponse:
    gate = Gate(Change.objects.select_related("prompt__head").find(request.actor, pk=id))
    form = Assumptions(USUAL | request.GET.dict(), auto_id="cache_%s", label_suffix="")
    # The prefix alone would make any move out of residency look like a saving.
    priced = not leaves_residency(gate.before, gate.after)
    context = {"form": form, "priced": priced}
    if form.is_valid():
        assumed = form.cleaned_data
        model = find_model(assumed["model"])
        impacts = cache_impact(
            gate.before,
            gate.after,
            count_tokens=token_estimator(gate.change.prompt),
            model=model,
            hit_rate=assumed["hit_rate"] / 100,
        )
        if not any(impact.changed_from for impact in impacts):
            return HttpResponse()
        rows = [(impact, impact.added_per_million_turns(assumed["price"])) for impact in impacts]
        context |= {"model": model, "rows": rows}
    return render(request, "routing/cache_cost.html", context)
