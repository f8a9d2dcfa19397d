"""Putting one unit in a layer, the same way for the proposal and for a move by hand."""

from dataclasses import replace

from charter_client.catalogue import SAFETY, Rule
from rules.formats.naming import phrase
from rules.slimming.outline import Topic, Unit
from rules.slimming.safety import concern
from rules.slimming.scenarios import request_in


def moved_out(unit: Unit, topic: Topic, scenario: str, *, alone: bool) -> tuple[list[Rule], str]:
    """The unit's rules once they leave residency for a scenario, and the reason for their place.

    With `alone`, they are in L3 and do not load whenever the scenario does.
    """
    rules = [replace(rule, scenario=scenario, triggers=(), examples=()) for rule in unit.rules]
    if found := concern(unit, topic):
        reason = f"{found.reason}, so it is protected, and claims the turn budget first."
        return [replace(rule, priority=SAFETY, layer="L3") for rule in rules], reason
    if not alone:
        reason = "Needed for one subject, so it loads with that scenario."
        return [replace(rule, priority="P2-SCENE", layer="L2") for rule in rules], reason
    rules = [replace(rule, priority="P3-EX", layer="L3") for rule in rules]
    if request_in(unit):
        return rules, "A worked conversation. It helps to match its scenario; load_spec reads it."
    caption = phrase(unit.text) or scenario
    reason = "A detail or an example, loaded when a message resembles it."
    return [replace(rule, examples=(caption,)) for rule in rules], reason
