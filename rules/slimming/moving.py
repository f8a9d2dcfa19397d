"""Moving a rule to another layer by hand, within a slimming change."""

from dataclasses import replace
from operator import attrgetter

from django.db import transaction

from charter_client.catalogue import LAYERS, RESIDENT_LAYERS, SAFETY, Catalogue, Scenario
from governance.errors import ConflictError, InvalidError
from governance.roles import Actor, Permission
from rules.models import Change
from rules.review.changes import lock_change, revise
from rules.review.edits import apply, diff, stale
from rules.slimming.models import Slimming
from rules.slimming.outline import Topic, Unit, outline
from rules.slimming.placing import moved_out
from rules.slimming.safety import concern
from rules.slimming.scenarios import scenarios_for, with_triggers

PLACEMENT = ("priority", "layer", "scenario", "triggers", "examples")
"""The fields that a move sets. Whatever else the change does to a rule stands."""


@transaction.atomic
def move_rule(*, actor: Actor, change: Change, key: str, layer: str) -> Change:
    actor.require(Permission.PROPOSE)
    change = lock_change(change)
    before, edits = change.prompt.catalogue, change.edits
    if not edits:
        raise ConflictError("The proposal is not ready yet.")
    if stale(before, edits):
        raise ConflictError("This change is stale. Rebase it before moving rules.")
    after, keys = move(before, apply(before, edits), key, layer)
    slimming = Slimming.objects.get(change=change)
    reason = "Moved by hand."
    if after.rules_by_key[key].layer != layer:
        reason = "Moved by hand. It looks like a safety rule, so it went to L3 as P0-SEC."
    slimming.reasons |= dict.fromkeys(keys, reason)
    slimming.save(update_fields=["reasons"])
    if not (edits := diff(before, after)):
        raise ConflictError("That would undo all of this change. Close it instead.")
    return revise(actor, change, edits=edits)


def move(before: Catalogue, after: Catalogue, key: str, layer: str) -> tuple[Catalogue, list[str]]:
    """`after` with the rule and the rest of its unit in another layer, and their keys."""
    if layer not in LAYERS:
        raise InvalidError(f"A layer is one of {', '.join(LAYERS)}.")
    topic, unit = _find(before, after, key)
    if any(before.rules_by_key[rule.key].layer != "L1" for rule in unit.rules):
        raise InvalidError("Slimming moves only what was in L1, and never the safety baseline.")
    current = [after.rules_by_key[rule.key] for rule in unit.rules]
    if layer not in RESIDENT_LAYERS and any(rule.replies for rule in current):
        raise InvalidError("This rule has ready replies, which need its own triggers. Edit it.")
    scenarios = list(after.scenarios)
    if layer in ("L2", "L3"):
        near = [*current, *(after.rules_by_key[rule.key] for rule in topic.rules)]
        name = next((rule.scenario for rule in near if rule.scenario), "")
        if not name:
            scenarios.append(_new_scenario(after, replace(topic, units=(unit,))))
            name = scenarios[-1].key
        moved, _ = moved_out(unit, topic, name, alone=layer == "L3")
    elif layer == "L4" and concern(unit, topic):
        raise InvalidError("This looks like a safety rule, and L4 is never loaded.")
    else:
        moved = [replace(rule, layer=layer) for rule in unit.rules]
        moved = [replace(rule, priority=SAFETY) if layer == "L0" else rule for rule in moved]
    rules = dict(after.rules_by_key)
    for rule in moved:
        placement = {name: getattr(rule, name) for name in PLACEMENT}
        rules[rule.key] = replace(rules[rule.key], **placement)
    needed = {rule.scenario for rule in rules.values()} | {s.key for s in before.scenarios}
    scenarios = sorted((s for s in scenarios if s.key in needed), key=attrgetter("key"))
    result = replace(after, rules=tuple(rules.values()), scenarios=tuple(scenarios))
    return result, [rule.key for rule in moved]


def _find(before: Catalogue, after: Catalogue, key: str) -> tuple[Topic, Unit]:
    """The rule's topic and unit, as they were placed before but with the text as it now is."""
    rules = [
        old if old.body == rule.body else replace(old, body=rule.body)
        for rule in after.rules
        if (old := before.rules_by_key.get(rule.key)) and old.resident
    ]
    for topic in outline(rules):
        for unit in topic.units:
            if any(rule.key == key for rule in unit.rules):
                return topic, unit
    raise InvalidError("That is not one of the rules that were resident before this change.")


def _new_scenario(catalogue: Catalogue, topic: Topic) -> Scenario:
    taken = [*catalogue.rules_by_key, *(scenario.key for scenario in catalogue.scenarios)]
    budget = catalogue.settings.turn_budget
    [(_, scenario)] = with_triggers(
        scenarios_for([topic], room=budget, largest=budget, taken=taken)
    )
    return scenario
