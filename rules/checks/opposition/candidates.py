"""The pairs of directives worth comparing, found by index so that not every pair is tried."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from charter_client.catalogue import Rule
from rules.checks.language.directive import Directive
from rules.checks.language.directives import directives
from rules.checks.language.force import Force
from rules.checks.language.index import Index
from rules.checks.language.qualities import KINDS, OPPOSITES
from rules.checks.language.quantities import WORDS_PER
from rules.checks.loading import Together, gate, loadable
from rules.checks.opposition.choices import CONTRARIES
from rules.checks.scope import Scope


class Side(NamedTuple):
    rule: Rule
    directive: Directive


def sides(rules: Iterable[Rule]) -> list[Side]:
    return [Side(rule, directive) for rule in rules for directive in directives(rule)]


def candidate_pairs(scope: Scope) -> Iterator[tuple[Side, Side]]:
    """Pairs with at least one side among the rules to check. A pair may come twice."""
    if not (focus := sides(loadable(scope.rules))):
        return
    index = Index(sides(loadable(scope.catalogue.rules)), lambda side: _offers(side.directive))
    together = Together(scope)
    for a in focus:
        found = {(b.rule.key, b.directive): b for b in index.candidates(_seeks(a.directive))}
        for b in found.values():
            if a.rule.body != b.rule.body and together.anew(a.rule, b.rule):
                yield (a, b) if a.rule.body < b.rule.body else (b, a)


def are_near(a: Side, b: Side) -> bool:
    """Whether nothing around the two directives sets them in different situations."""
    x, y = a.directive.setting, b.directive.setting
    if x and y and x != y:
        return False
    gate_a, gate_b = gate(a.rule), gate(b.rule)
    return not (gate_a and gate_b) or not {*gate_a}.isdisjoint(gate_b)


def _offers(directive: Directive) -> Iterator[Hashable]:
    """The keys under which a directive is filed."""
    negative = directive.is_negative
    yield from ((negative, term) for term in (*directive.terms, *directive.literals))
    yield from ((negative, "quality", name) for name in directive.qualities)
    if directive.force is Force.PERMIT:
        yield from (("optional", term) for term in directive.terms)
    yield from _mutual_keys(directive)
    if directive.is_about_content:
        yield "content", negative, directive.is_exclusive


def _seeks(directive: Directive) -> Iterator[Hashable]:
    """The keys under which whatever might oppose it is filed."""
    negative = directive.is_negative
    yield from ((not negative, term) for term in (*directive.terms, *directive.literals))
    if directive.force is Force.PERMIT:
        yield from ((False, term) for term in directive.terms)
    elif directive.force is Force.REQUIRE:
        yield from (("optional", term) for term in directive.terms)
    for name in directive.qualities:
        wider = (kind for kind, names in KINDS.items() if name in names)
        yield from ((not negative, "quality", n) for n in (name, *KINDS.get(name, ()), *wider))
        if not negative:
            yield from ((False, "quality", other) for other in OPPOSITES[name])
    yield from _mutual_keys(directive)
    if directive.is_about_content:
        # A guess needs no shared word. These keys are the commonest, and so are tried last.
        yield "content", not negative, False
        if not negative:
            yield "content", False, not directive.is_exclusive


def _mutual_keys(directive: Directive) -> Iterator[Hashable]:
    """The keys that it both offers and seeks."""
    for quantity in directive.quantities:
        yield "unit", "word" if quantity.unit in WORDS_PER else quantity.unit
        yield from ((quantity.unit, term) for term in directive.terms if not term.isdigit())
    for term in directive.terms:
        yield from (("contrary", *sorted(words)) for words in CONTRARIES.get(term, ()))
    if directive.manner:
        yield "manner", *sorted(directive.manner[0])
    if directive.slot:
        yield "slot", directive.slot[0]
