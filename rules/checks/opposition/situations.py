"""Whether two directives ever apply at once, or one is the other's exception."""

import re

from rules.checks.language.directive import Directive
from rules.checks.language.force import Force
from rules.checks.language.vocabulary import WORD, likeness

SAME_CONDITION = 0.75
SWEEPING = re.compile(r"\b(?:any|whenever)\b")
UNASKED = re.compile(
    r"\b(?:automatically|without (?:\S+ ){0,3}(?:asking|confirm|approval|permission|consent))"
)


def apply_together(a: Directive, b: Directive) -> bool:
    """Whether some situation falls under both, and neither is meant to give way to the other."""
    return (
        _conditions_meet(a, b)
        and not (a.is_hedged or b.is_hedged or _excepts(a, b) or _excepts(b, a))
        and not _are_set_apart(a, b)
    )


def makes_exception(directive: Directive) -> bool:
    """Whether it is worded as leave or as a special case, and not as a rule for all cases."""
    if directive.force in (Force.PERMIT, Force.EXCUSE) or directive.is_hedged:
        return True
    is_detail = directive.is_absolute and directive.clause.condition_trails
    return bool(directive.condition) and not is_detail


def _conditions_meet(a: Directive, b: Directive) -> bool:
    if a.condition and b.condition:
        return likeness(a.condition, b.condition) >= SAME_CONDITION and not any(
            term in ("not", "no") or term.isdigit() for term in a.condition ^ b.condition
        )
    if a.condition or b.condition:
        # `If ..., do this` and `you may ... when` are how people write an exception on purpose.
        general, special = (b, a) if a.condition else (a, b)
        is_detail = special.clause.condition_trails and special.force is not Force.PERMIT
        is_sweeping = SWEEPING.search(f"{general.clause.text} {special.clause.condition}")
        return is_detail and (general.is_absolute or bool(is_sweeping))
    return True


def _excepts(a: Directive, b: Directive) -> bool:
    """`Never refund without a receipt` leaves room for `refund`, unless that says the same."""
    if not (exception := a.clause.exception):
        return False
    if UNASKED.search(exception) and UNASKED.search(b.normalised):
        return False
    opening = WORD.findall(exception)[:3]
    return not set(opening) <= set(WORD.findall(b.normalised))


def _are_set_apart(a: Directive, b: Directive) -> bool:
    """In two branches of a template, or about `tier 1` and `tier 2`."""
    x, y = a.sentence.branch, b.sentence.branch
    return bool(x and y and x != y) or bool(
        a.numbered and b.numbered and not a.numbered & b.numbered
    )
