"""Teaching matching a request that it missed."""

from typing import Any

from django.db import transaction

from charter_client.catalogue import Catalogue
from charter_client.turn_budget import loads_with_scenario
from governance.errors import ConflictError
from governance.roles import Actor, Permission
from rules.cases.models import Case
from rules.catalogue.prompts import lock
from rules.coverage.models import Report
from rules.models import Change
from rules.review.changes import extend_change, lock_change, open_change
from rules.review.edits import apply


@transaction.atomic
def add_example(*, actor: Actor, case: Case, change: Change | None = None) -> Change:
    """Make the request an example for what it missed, in `change` or else in a new one."""
    actor.require(Permission.PROPOSE)
    change = change and lock_change(change)
    prompt = change.prompt if change else lock(case.prompt_id)
    report = Report.objects.filter(prompt=prompt, change=change).first()
    misses = report.figures.get("misses", ()) if report else ()
    missed = {key for miss in misses if miss["case"] == case.pk for key in miss["rules"]}
    edits = _edits(apply(prompt.catalogue, change.edits if change else []), missed, case.message)
    if not edits:
        raise ConflictError("This request misses no rule that another example would load.")
    if change:
        return extend_change(actor=actor, change=change, edits=edits)
    return open_change(actor=actor, prompt=prompt, title=f"Teach case {case.pk}", edits=edits)


def _edits(catalogue: Catalogue, missed: set[str], message: str) -> list[dict[str, Any]]:
    rules = [rule for rule in catalogue.rules if rule.key in missed]
    entered = {rule.scenario for rule in rules if loads_with_scenario(rule)}
    targets: list[tuple[str, Any]] = [
        *(("scenario", scenario) for scenario in catalogue.scenarios if scenario.key in entered),
        *(("rule", rule) for rule in rules if rule.layer == "L3" and not loads_with_scenario(rule)),
    ]
    return [
        {"op": "edit", kind: {"key": target.key, "examples": [*target.examples, message]}}
        for kind, target in targets
        if message not in target.examples
    ]
