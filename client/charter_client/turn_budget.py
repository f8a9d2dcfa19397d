"""Fits the rules that a message chose into the turn budget."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from charter_client.catalogue import SAFETY, Catalogue, Rule
from charter_client.render import rule_text

NOTICE = "[Cut to fit: some or all rules of {keys}.]"
SHORT_NOTICE = "[Cut to fit.]"
NOTICE_KEYS = 5
NOTICE_ROOM = 300
PARAGRAPH_GAP = 2
SHARPNESS = 1.5
"""A score one standard deviation higher makes a match e ** SHARPNESS times as likely needed."""
MOST_TELLING_EXAMPLES = 10

Target = tuple[str, str]
"""`scenario` or `rule`, and its key."""


class Group(NamedTuple):
    """Rules that load together, under the key by which `load_spec` finds them."""

    key: str
    rules: Sequence[Rule]


class Fitted(NamedTuple):
    rules: list[Rule]
    cut: list[str]
    """The keys of groups that are missing rules, best first."""
    notice: str


def loads_with_scenario(rule: Rule) -> bool:
    """Its L2 rules do, and so do its L3 safety rules that have no way in of their own."""
    if rule.layer == "L3":
        return rule.priority == SAFETY and not (rule.triggers or rule.examples)
    return rule.layer == "L2"


class Shortlist:
    """Chooses among more matches than a turn can hold, by their worth per character."""

    def __init__(self, catalogue: Catalogue) -> None:
        settings = catalogue.settings
        self._room = settings.turn_budget - _reserved(settings.turn_budget)
        self._sizes: defaultdict[Target, int] = defaultdict(int)
        self._guarded: set[Target] = set()
        self._examples = {("scenario", s.key): len(s.examples) for s in catalogue.scenarios}
        for rule in catalogue.rules:
            if loads_with_scenario(rule):
                target = ("scenario", rule.scenario)
                if rule.priority == SAFETY:
                    self._guarded.add(target)
            elif rule.layer == "L3":
                target = ("rule", rule.key)
                self._examples[target] = len(rule.examples)
            else:
                continue
            self._sizes[target] += _cost(
                rule, lambda rule: len(rule_text(rule, print_tags=settings.print_tags))
            )

    def order(
        self, certain: Sequence[Target], scores: dict[Target, float], spread: Callable[[], float]
    ) -> list[Target]:
        """The scored targets, given best first, as they should claim what `certain` leaves."""
        sizes = {target: self._sizes.get(target, 0) for target in scores}
        left = self._room - sum(self._sizes.get(target, 0) for target in certain)
        if sum(sizes.values()) <= left or not scores:
            return list(scores)

        unit = spread() or 1

        def worth(target: Target) -> float:
            # Authors give examples where requests come, so their number is a prior.
            prior = min(self._examples[target], MOST_TELLING_EXAMPLES) + 0.5
            likeness = SHARPNESS * scores[target] / unit
            return likeness + math.log(prior / (sizes[target] or 1))

        best, *others = scores
        whole, partial = [best], []
        left -= sizes[best]
        for target in sorted(others, key=worth, reverse=True):
            if sizes[target] <= left:
                whole.append(target)
                left -= sizes[target]
            # Safety rules claim the budget first, so a weak match's would oust the good ones.
            elif target not in self._guarded:
                partial.append(target)
        return whole + partial


def fit(groups: Sequence[Group], budget: int, size: Callable[[Rule], int]) -> Fitted:
    """Take safety rules first, then the groups in order. The notice of a cut fits too."""
    totals = accumulate(_cost(rule, size) for group in groups for rule in group.rules)
    if all(total <= budget for total in totals):
        return Fitted(_safety_first(groups, [r for group in groups for r in group.rules]), [], "")
    rules, cut = _take(groups, budget - _reserved(budget), size)
    room = budget - sum(_cost(rule, size) for rule in rules)
    notices = [_notice(cut, shown) for shown in range(NOTICE_KEYS, 0, -1)]
    return Fitted(rules, cut, next((n for n in notices if len(n) <= room), SHORT_NOTICE))


def _reserved(budget: int) -> int:
    return max(min(NOTICE_ROOM, budget // 4), len(SHORT_NOTICE))


def _cost(rule: Rule, size: Callable[[Rule], int]) -> int:
    return size(rule) + max(len(rule.gap), PARAGRAPH_GAP)


def _take(
    groups: Sequence[Group], left: int, size: Callable[[Rule], int]
) -> tuple[list[Rule], list[str]]:
    taken: list[Rule] = []
    cut = {}
    for safety in (True, False):
        for group in groups:
            for rule in group.rules:
                if (rule.priority == SAFETY) != safety:
                    continue
                if (cost := _cost(rule, size)) <= left:
                    taken.append(rule)
                    left -= cost
                    continue
                cut[group.key] = True
                # What follows in a group may lean on this rule, as a list does on its lead-in.
                if not safety:
                    break
    return _safety_first(groups, taken), list(cut)


def _safety_first(groups: Sequence[Group], taken: list[Rule]) -> list[Rule]:
    """Groups with safety rules print first, but whole: a rule stays under its own heading."""
    if all(rule.priority != SAFETY for rule in taken):
        return taken
    keys = {rule.key for rule in taken}
    in_order = sorted(groups, key=lambda group: all(r.priority != SAFETY for r in group.rules))
    return [rule for group in in_order for rule in group.rules if rule.key in keys]


def _notice(cut: list[str], shown: int) -> str:
    more = f" and {len(cut) - shown} more" if len(cut) > shown else ""
    return NOTICE.format(keys=", ".join(cut[:shown]) + more)
