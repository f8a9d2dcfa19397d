"""The ways in which the words of two directives can prove them opposed."""

from rules.checks.opposition import amounts, bans, choices
from rules.checks.opposition.pair import Pair

WAYS = (bans.opposition, amounts.opposition, bans.optional_duty, choices.opposition)


def opposition(pair: Pair) -> str:
    """Why the two cannot both be obeyed, or nothing."""
    if pair.sure and pair.has_statement:
        return ""
    for way in WAYS:
        if reason := way(pair):
            return reason
    return ""
