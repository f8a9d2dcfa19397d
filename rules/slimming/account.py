"""Where each character of the resident text went. Pure."""

from collections import Counter
from dataclasses import dataclass

from charter_client.catalogue import SAFETY, Catalogue, Rule
from charter_client.render import core_rules, resident_text

PLACES = {
    "L0": "Resident: the safety baseline",
    "L1": "Resident: core rules",
    "guards": "Safety rules that load with their scenario",
    "L2": "Scenarios",
    "L3": "Examples and details",
    "L4": "Facts for a tool to look up",
    "altered": "Reworded or retired by hand",
    "spacing": "Spacing, tags and the earlier routing table",
}


@dataclass(frozen=True)
class Entry:
    place: str
    chars: int


def account(before: Catalogue, after: Catalogue) -> list[Entry]:
    """The entries add up to the resident text as it was."""
    chars: Counter[str] = Counter()
    for rule in core_rules(before):
        place = _place(rule, after.rules_by_key.get(rule.key))
        chars[place] += len(rule.body)
    chars["spacing"] = len(resident_text(before)) - chars.total()
    return [Entry(label, chars[name]) for name, label in PLACES.items() if chars[name]]


def moved_safety(before: Catalogue, after: Catalogue) -> list[Rule]:
    now = (after.rules_by_key.get(rule.key) for rule in core_rules(before))
    return [rule for rule in now if rule and rule.priority == SAFETY and not rule.resident]


def _place(old: Rule, new: Rule | None) -> str:
    if new is None or new.body != old.body:
        return "altered"
    return "guards" if (new.priority, new.layer) == (SAFETY, "L3") else new.layer
