"""Two amounts of one thing: `keep it under 100 words` and `write at least 300 words`."""

from rules.checks.language.directive import Directive
from rules.checks.language.quantities import Quantity
from rules.checks.language.vocabulary import TOPICS, Stems, compatible, content, likeness, stem_set
from rules.checks.opposition.pair import Pair

COUNTING = stem_set(TOPICS["counting"])


def opposition(pair: Pair) -> str:
    a, b = pair.a, pair.b
    if not (a.quantities and b.quantities) or a.part != b.part:
        return ""
    if a.literals and b.literals and set(a.literals) != set(b.literals):
        return ""
    clash = any(_clash(pair, x, y) for x in _own(a, b) for y in _own(b, a))
    return "no amount satisfies both" if clash else ""


def _own(directive: Directive, other: Directive) -> list[Quantity]:
    """Its amounts, less those that the other states too."""
    shared = {(q.unit, q.low, q.high) for q in other.quantities}
    return [q for q in directive.quantities if (q.unit, q.low, q.high) not in shared]


def _clash(pair: Pair, x: Quantity, y: Quantity) -> bool:
    a, b = pair.a, pair.b
    topic_a, topic_b = _topic(a), _topic(b)
    if x.unit == y.unit and topic_a == topic_b and (pair.near or len(topic_a) > 2):
        # Two different limits on one thing can both be met, but only one of them is the policy.
        same_bound = x.stated != y.stated and not x.is_size and (x.low == y.low or x.high == y.high)
        return x.excludes(y) or same_bound
    if not x.excludes(y):
        return False
    if x.is_size and pair.near:
        sized_a, sized_b = _sized(a, x), _sized(b, y)
        return compatible(sized_a, sized_b) or likeness(sized_a, sized_b) >= 0.5
    if x.unit == "time" and a.literals and b.literals:
        return True  # How many times to say one quoted word.
    return compatible(topic_a, topic_b) and (pair.near or likeness(topic_a, topic_b) >= 0.8)


def _topic(directive: Directive) -> Stems:
    return frozenset(term for term in directive.all_terms if not term.isdigit()) - COUNTING


def _sized(directive: Directive, size: Quantity) -> Stems:
    """What is to have the size: the `title` of `keep the title under 8 words`."""
    named = directive.subject if directive.describes_answer else content(size.before)
    return named - COUNTING - {directive.verb}
