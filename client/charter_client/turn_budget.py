"""Fits the rules that a message chose into the turn budget."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from charter_client.catalogue import SAFETY, Rule

NOTICE = "[Cut to fit: some or all rules of {keys}.]"
SHORT_NOTICE = "[Cut to fit.]"
NOTICE_KEYS = 5
NOTICE_ROOM = 300
PARAGRAPH_GAP = 2


class Group(NamedTuple):
    """Rules that load together, under the key by which `load_spec` finds them."""

    key: str
    rules: Sequence[Rule]


class Fitted(NamedTuple):
    rules: list[Rule]
    cut: list[str]
    """The keys of groups that are missing rules, best first."""
    notice: str


def fit(groups: Sequence[Group], budget: int, size: Callable[[Rule], int]) -> Fitted:
    """Take safety rules first, then the groups in order. The notice of a cut fits too."""
    rules, cut = _take(groups, budget, size)
    if not cut:
        return Fitted(rules, cut, "")
    reserved = max(min(NOTICE_ROOM, budget // 4), len(SHORT_NOTICE))
    rules, cut = _take(groups, budget - reserved, size)
    room = budget - sum(_cost(rule, size) for rule in rules)
    notices = [_notice(cut, shown) for shown in range(NOTICE_KEYS, 0, -1)]
    return Fitted(rules, cut, next((n for n in notices if len(n) <= room), SHORT_NOTICE))


def _cost(rule: Rule, size: Callable[[Rule], int]) -> int:
    return size(rule) + max(len(rule.gap), PARAGRAPH_GAP)


def _take(
    groups: Sequence[Group], left: int, size: Callable[[Rule], int]
) -> tuple[list[Rule], list[str]]:
    taken = []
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
    return taken, list(cut)


def _notice(cut: list[str], shown: int) -> str:
    more = f" and {len(cut) - shown} more" if len(cut) > shown else ""
    return NOTICE.format(keys=", ".join(cut[:shown]) + more)
