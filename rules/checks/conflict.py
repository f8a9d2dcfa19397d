"""Two rules that can load in the same turn and cannot both be obeyed."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

from charter_client.catalogue import SAFETY, Rule
from rules.checks.finding import Finding
from rules.checks.language.clauses import Force
from rules.checks.language.directives import Directive
from rules.checks.language.hunches import likely_opposed
from rules.checks.language.opposition import opposition
from rules.checks.language.vocabulary import likeness
from rules.checks.pairs import Side, are_near, candidate_pairs, makes_exception
from rules.checks.reporting import ERROR, WARNING, report
from rules.checks.scope import Scope

RANKS = {SAFETY: 0, "P2-SCENE": 2, "P3-EX": 3}
CORE_RANK = 1
MOST_PER_RULE = 5


def check(scope: Scope) -> Iterator[Finding]:
    reasons: dict[tuple[str, str], tuple[Side, Side, str]] = {}
    unsure = []
    for a, b in candidate_pairs(scope):
        is_weakening = _is_weakening(a, b) or _is_weakening(b, a)
        if is_weakening or not _apply_together(a.directive, b.directive):
            continue
        near = are_near(a, b)
        # An error blocks a merge, so nothing is guessed about a safety rule.
        sure = SAFETY in (a.rule.priority, b.rule.priority)
        if reason := opposition(a.directive, b.directive, near=near, sure=sure):
            reasons.setdefault((a.rule.body, b.rule.body), (a, b, reason))
        elif near and not sure:
            unsure.append((a, b))
    verdicts = likely_opposed([(a.directive, b.directive) for a, b in unsure], scope.embedder)
    for a, b in compress(unsure, verdicts):
        reason = "one seems to rule out what the other asks for"
        reasons.setdefault((a.rule.body, b.rule.body), (a, b, reason))
    reported: Counter[str] = Counter()
    for bodies, (a, b, reason) in reasons.items():
        if min(reported[body] for body in bodies) < MOST_PER_RULE:
            reported.update(bodies)
            yield _finding(a, b, reason)


def _apply_together(a: Directive, b: Directive) -> bool:
    """Whether some situation falls under both, and neither is meant to give way to the other."""
    if a.is_hedged or b.is_hedged or (a.branch and b.branch and a.branch != b.branch):
        return False
    if a.numbered and b.numbered and not a.numbered & b.numbered:
        return False
    if _excepts(a, b) or _excepts(b, a):
        return False
    if a.condition and b.condition:
        decisive = any(t in ("not", "no") or t.isdigit() for t in a.condition ^ b.condition)
        return not decisive and likeness(a.condition, b.condition) >= 0.75
    if a.condition or b.condition:
        # `If ..., do this` and `you may ... when` are how people write an exception on purpose.
        general, special = (b, a) if a.condition else (a, b)
        is_detail = special.clause.trails and bool(special.clause.condition)
        return general.is_absolute and is_detail and special.force is not Force.PERMIT
    return True


def _excepts(a: Directive, b: Directive) -> bool:
    """`Never refund without a receipt` leaves room for `refund`, unless that says the same."""
    return a.clause.exception not in (b.clause.exception + b.sentence.lower())


def _is_weakening(guard: Side, lower: Side) -> bool:
    """Whether this is a matter for `weakens-safety`."""
    return (
        guard.rule.priority == SAFETY != lower.rule.priority
        and guard.directive.is_negative != lower.directive.is_negative
        and makes_exception(lower.directive)
    )


def _finding(a: Side, b: Side, reason: str) -> Finding:
    first, second = sorted((a, b), key=lambda side: _rank(side.rule))
    if _rank(first.rule) == _rank(second.rule):
        outcome = "Neither outranks the other, so the model will choose."
    else:
        outcome = f"{first.rule.key} ({first.rule.priority}) would win."
    return report(
        "conflict",
        ERROR if first.rule.priority == SAFETY else WARNING,
        f"These two rules cannot both be obeyed: {reason}. {outcome}",
        advice="Retire one, or say in one of them when it gives way to the other.",
        about=[a.rule.body, b.rule.body],
        rules=[first.rule.key, second.rule.key],
        quotes=[first.directive.sentence, second.directive.sentence],
    )


def _rank(rule: Rule) -> int:
    return RANKS.get(rule.priority, CORE_RANK)
