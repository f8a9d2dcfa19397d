"""Which rules can load in the same turn."""

from collections.abc import Iterable

from charter_client.catalogue import Catalogue, Rule
from rules.checks.scope import Scope


class Together:
    def __init__(self, scope: Scope) -> None:
        self._before = scope.other.rules_by_key if scope.other else {}
        self._entry_points = _entry_points(scope.catalogue)
        self._entry_points_before = _entry_points(scope.other or Catalogue())

    def anew(self, a: Rule, b: Rule) -> bool:
        """Whether these two texts can, and could not before.

        So marking a rule as a safety rule, or moving it out of residency, brings no finding.
        """
        if not _load_together(a, b, self._entry_points):
            return False
        old_a, old_b = self._before.get(a.key), self._before.get(b.key)
        if not (old_a and old_b and old_a.body == a.body and old_b.body == b.body):
            return True
        return not _load_together(old_a, old_b, self._entry_points_before)


def _entry_points(catalogue: Catalogue) -> dict[str, set[str]]:
    """Those of each scenario that is tied to its entry points, with no other way in."""
    return {
        scenario.key: set(scenario.entry_points)
        for scenario in catalogue.scenarios
        if scenario.entry_points
        and not (scenario.sources or scenario.patterns or scenario.examples)
    }


def _load_together(a: Rule, b: Rule, entry_points: dict[str, set[str]]) -> bool:
    if a.layer == b.layer == "L2" and a.scenario in entry_points and b.scenario in entry_points:
        return bool(entry_points[a.scenario] & entry_points[b.scenario])
    return "L4" not in (a.layer, b.layer)


def loadable(rules: Iterable[Rule]) -> list[Rule]:
    """One rule for each text and way of loading it, in an order that ignores their positions."""
    distinct: dict[tuple[object, ...], Rule] = {}
    for rule in sorted(rules, key=lambda rule: (rule.body, rule.title, rule.key)):
        if rule.layer != "L4":
            distinct.setdefault((rule.body, rule.title, rule.priority, gate(rule)), rule)
    return list(distinct.values())


def gate(rule: Rule) -> tuple[str, ...]:
    """What must be matched for the rule to load: nothing, if it is resident."""
    if rule.resident:
        return ()
    return (rule.scenario,) if rule.scenario else (*rule.triggers, *rule.examples)
