"""Two rules that can load in the same turn and cannot both be obeyed.

`rules.checks.language` reads each rule, and `rules.checks.opposition` compares what it read.
"""

from collections import Counter
from collections.abc import Iterator

from charter_client.catalogue import SAFETY, Rule
from rules.checks.finding import Finding
from rules.checks.opposition import guesses
from rules.checks.opposition.candidates import Side, are_near, candidate_pairs
from rules.checks.opposition.pair import Pair
from rules.checks.opposition.situations import apply_together, makes_exception
from rules.checks.opposition.verdict import opposition
from rules.checks.reporting import ERROR, WARNING, report
from rules.checks.scope import Scope

RANKS = {SAFETY: 0, "P2-SCENE": 2, "P3-EX": 3}
CORE_RANK = 1
MOST_PER_RULE = 5


class Reported:
    """Two rules are reported once, and not at all if both already have enough conflicts."""

    def __init__(self) -> None:
        self._pairs: set[tuple[str, str]] = set()
        self._counts: Counter[str] = Counter()

    def has_room(self, a: Side, b: Side) -> bool:
        x, y = a.rule.body, b.rule.body
        return min(self._counts[x], self._counts[y]) < MOST_PER_RULE and (x, y) not in self._pairs

    def add(self, a: Side, b: Side) -> None:
        self._pairs.add((a.rule.body, b.rule.body))
        self._counts.update((a.rule.body, b.rule.body))


def check(scope: Scope) -> Iterator[Finding]:
    reported = Reported()
    unproven: dict[Pair, tuple[Side, Side]] = {}
    for a, b in candidate_pairs(scope):
        if not (apply_together(a.directive, b.directive) and reported.has_room(a, b)):
            continue
        if _is_weakening(a, b) or _is_weakening(b, a):
            continue
        # An error blocks a merge, so nothing is guessed about a safety rule.
        sure = SAFETY in (a.rule.priority, b.rule.priority)
        pair = Pair(a.directive, b.directive, near=are_near(a, b), sure=sure)
        if reason := opposition(pair):
            reported.add(a, b)
            yield _finding(a, b, reason)
        elif pair.near and not (sure or pair.has_statement):
            unproven[pair] = a, b
    to_guess = [pair for pair, sides in unproven.items() if reported.has_room(*sides)]
    for pair in guesses.likely_opposed(to_guess, scope.embedder):
        if reported.has_room(*unproven[pair]):
            reported.add(*unproven[pair])
            yield _finding(*unproven[pair], guesses.REASON)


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
        quotes=[first.directive.sentence.text, second.directive.sentence.text],
    )


def _rank(rule: Rule) -> int:
    return RANKS.get(rule.priority, CORE_RANK)
