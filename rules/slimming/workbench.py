"""The page on which a proposal is read and adjusted."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from charter_client.catalogue import LAYERS, Catalogue, Rule
from governance.roles import Permission
from governance.web.pages import PageRequest, page
from rules.coverage.comparison import WORDING
from rules.coverage.reports import current_report
from rules.models import Change
from rules.pages.frame import page_of, render_prompt_page
from rules.pages.pictures import layer_bar, resident_bars
from rules.review.gate import Gate
from rules.slimming.account import account, moved_safety
from rules.slimming.moving import move_rule

RULES_A_PAGE = 250
MOST_GUARDS = 300


@page()
def workbench(request: PageRequest, id: int) -> HttpResponse:
    change = _find(request, id)
    if request.htmx:
        return HttpResponse(status=204) if _waiting(change) else HttpResponseClientRefresh()
    return _render(request, change)


@page(Permission.PROPOSE)
@require_POST
def move(request: PageRequest, id: int) -> HttpResponse:
    layer, _, key = request.POST.get("move", "").partition(":")
    change = move_rule(actor=request.actor, change=_find(request, id), key=key, layer=layer)
    return _render(request, change, key) if request.htmx else redirect("workbench", id)


@page()
def coverage(request: PageRequest, id: int) -> HttpResponse:
    """Apart from the workbench, so that a move need not wait for the samples to be scored."""
    change = _find(request, id)
    report = current_report(change.prompt, change)
    if report.scoring or (change.job and change.job.unfinished):
        return HttpResponse(status=204)
    scored = [way for way in report.figures.get("coverage", ()) if way["after"] is not None]
    shifts = [(WORDING[way["matching"]], way) for way in scored]
    context = {"change": change, "shifts": shifts, "samples": report.figures.get("scored")}
    return render(request, "rules/slimming/coverage.html", context)


def _find(request: PageRequest, id: int) -> Change:
    changes = Change.objects.select_related("prompt__head", "job").defer("edit_data")
    return changes.find(request.actor, pk=id, slimming__isnull=False)


def _waiting(change: Change) -> bool:
    return change.is_open and not change.edit_data and bool(change.job and change.job.unfinished)


def _render(request: PageRequest, change: Change, moved: str = "") -> HttpResponse:
    gate = Gate(change)
    before, after = resident_bars(gate.before, gate.after)
    rules, slimming = gate.after.rules_by_key, change.slimming
    page = page_of(request, _by_home(gate.after), RULES_A_PAGE)
    may_move = change.is_open and request.actor.may(Permission.PROPOSE)
    return render_prompt_page(
        request,
        change.prompt,
        "rules/slimming/workbench.html",
        tab="slim",
        change=change,
        slimming=slimming,
        waiting=_waiting(change),
        before=before,
        after=after,
        growth=after.total - before.total,
        layers=[layer_bar(gate.before), layer_bar(gate.after)],
        layer_names=LAYERS,
        account=account(gate.before, gate.after),
        guards=Paginator(moved_safety(gate.before, gate.after), MOST_GUARDS).page(1),
        drafted=set(slimming.drafted),
        movable={r.key for r in gate.before.rules if r.layer == "L1" and may_move},
        suggestions=[
            (found["check"], [rules[key] for key in found["rules"]])
            for found in slimming.suggestions
            if all(key in rules and rules[key].layer != "L4" for key in found["rules"])
        ],
        page=page,
        groups=_groups(gate.after, page, moved),
        moved=rules.get(moved),
    )


def _home(rule: Rule) -> tuple[int, str]:
    return (0, "") if rule.resident else (1 if rule.scenario else 2, rule.scenario)


def _by_home(catalogue: Catalogue) -> list[Rule]:
    """The resident rules, then each scenario's in the order of the text, then the rest."""
    homes: defaultdict[tuple[int, str], list[Rule]] = defaultdict(list)
    for rule in catalogue.rules:
        homes[_home(rule)].append(rule)
    return [rule for home in sorted(homes, key=lambda home: home[0]) for rule in homes[home]]


def _groups(catalogue: Catalogue, shown: Iterable[Rule], moved: str) -> list[dict[str, Any]]:
    scenarios = {scenario.key: scenario for scenario in catalogue.scenarios}
    sizes: Counter[tuple[int, str]] = Counter()
    for rule in catalogue.rules:
        sizes[_home(rule)] += len(rule.body)
    homes = {home: list(rules) for home, rules in groupby(shown, _home)}
    return [
        {
            "title": ("Resident", key, "In no scenario")[kind],
            "scenario": scenarios.get(key),
            "rules": rules,
            "size": sizes[kind, key],
            "open": kind == 0 or any(rule.key == moved for rule in rules),
        }
        for (kind, key), rules in homes.items()
    ]
