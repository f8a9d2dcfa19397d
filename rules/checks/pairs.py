"""Pairs of directives that can load in the same turn and might disagree."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from charter_client.catalogue import Catalogue, Rule
from rules.checks.language.clauses import Force
from rules.checks.language.directives import Directive, directives
from rules.checks.language.index import Index
from rules.checks.language.opposition import offers, seeks
from rules.checks.scope import Scope


class Side(NamedTuple):
    rule: Rule
    directive: Directive


class Together:
    """Which rules can load in one turn."""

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
            distinct.setdefault((rule.body, rule.title, rule.priority, _gate(rule)), rule)
    return list(distinct.values())


def _gate(rule: Rule) -> tuple[str, ...]:
    """What must be matched for the rule to load: nothing, if it is resident."""
    if rule.resident:
        return ()
    return (rule.scenario,) if rule.scenario else (*rule.triggers, *rule.examples)


def sides(rules: Iterable[Rule]) -> list[Side]:
    return [Side(rule, directive) for rule in rules for directive in directives(rule)]


def candidate_pairs(scope: Scope) -> Iterator[tuple[Side, Side]]:
    """Pairs with at least one side among the rules to check. A pair may come twice."""
    if not (focus := sides(loadable(scope.rules))):
        return
    index = Index(sides(loadable(scope.catalogue.rules)), lambda side: offers(side.directive))
    together = Together(scope)
    for a in focus:
        found = {(b.rule.key, b.directive): b for b in index.candidates(seeks(a.directive))}
        for b in found.values():
            if a.rule.body != b.rule.body and together.anew(a.rule, b.rule):
                yield (a, b) if a.rule.body < b.rule.body else (b, a)


def are_near(a: Side, b: Side) -> bool:
    """Whether nothing around the two directives sets them in different situations."""
    gate_a, gate_b = _gate(a.rule), _gate(b.rule)
    if gate_a and gate_b and not {*gate_a} & {*gate_b}:
        return False
    x, y = a.directive.setting, b.directive.setting
    return x == y or not x or not y


def makes_exception(directive: Directive) -> bool:
    """Whether it is worded as leave or as a special case, and not as a rule for all cases."""
    if directive.force in (Force.PERMIT, Force.EXCUSE) or directive.is_hedged:
        return True
    return bool(directive.condition) and not (directive.is_absolute and directive.clause.trails)
